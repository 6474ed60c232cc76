"""What the layouts of the simulated Trezors share."""

from dataclasses import dataclass
from typing import TypeVar

from . import keys

Screen = list[str]
# The screens that the owner turns through between one ButtonRequest and the next.
Step = list[Screen]
Cuttable = TypeVar("Cuttable", str, bytes, list[str])

TOKEN_TRANSFER = bytes.fromhex("a9059cbb") + bytes(12)


@dataclass
class Transfer:
    """A transaction, as far as a Trezor knows it when it asks."""

    chain_id: int
    to: str | None
    value: int
    data_start: bytes
    data_size: int
    max_fee_per_gas: int
    priority_fee_per_gas: int
    max_fee: int

    def token_payment(self) -> tuple[str, int] | None:
        """The recipient and the units. No token is built in here, so each is shown as an unknown one."""
        data = self.data_start
        if self.to and not self.value and self.data_size == len(data) == 68 and data[:16] == TOKEN_TRANSFER:
            return keys.checksummed(data[16:36]), int.from_bytes(data[36:])
        return None


def cut(whole: Cuttable, size: int) -> list[Cuttable]:
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def decimal(units: int, decimals: int) -> str:
    whole, fraction = divmod(units, 10**decimals)
    return f"{whole:,}.{fraction:0{decimals}}".rstrip("0").removesuffix(".")


def coin_of(chain_id: int) -> str:
    """Of the networks that a Trezor has built in, those that the app presets."""
    return {1: "ETH", 8453: "ETH", 11155111: "tSEP"}.get(chain_id, "UNKN")
