"""Our simulator of a Trezor: its protocol, PIN, passphrase and sessions, and Ethereum signing.

A prompt's `fields` are the values that it was asked to sign, and its `screens` the model's layout of them.
"""

import contextlib
import random
import secrets
from typing import TypeVar

from slip10 import SLIP10
from trezorlib import _rlp
from trezorlib import messages as m
from trezorlib.protobuf import MessageType

from . import keys, model_one, safe_3
from .control import LOOPBACK, Owner, Prompt, announce
from .paging import Step, Transfer
from .trezor_wire import EMULATOR_PORT, Wire, take_turn

Reply = TypeVar("Reply", bound=MessageType)
DATA_CHUNK = 1024


class Refusal(Exception):
    def __init__(self, code: m.FailureType, message: str) -> None:
        self.failure = m.Failure(code=code, message=message)


class Restart(Exception):
    """An Initialize arrived in the middle of another request, and replaces it."""

    def __init__(self, request: m.Initialize) -> None:
        self.request = request


class Simulator:
    def __init__(
        self, wire: Wire, owner: Owner, seed: str, model: str, pin: str, passphrase: str | None
    ) -> None:
        self.wire, self.owner = wire, owner
        self.seed, self.model, self.pin, self.passphrase = seed, model, pin, passphrase
        self.layout = model_one if model == "one" else safe_3
        self.unlocked = not pin
        self.session = b""
        self.wallets: dict[bytes, SLIP10 | None] = {}
        self.shuffler = random.Random(1)
        owner.extra.update(pinPositions=None, pinAttempts=0)

    def serve(self) -> None:
        while True:
            try:
                if request := self.wire.read():
                    self.wire.write(self.handle(request))
            except Restart as restart:
                self.wire.write(self.handle(restart.request))
            except Refusal as refusal:
                self.wire.write(refusal.failure)
            except ValueError as error:
                self.wire.write(m.Failure(code=m.FailureType.DataError, message=str(error)))

    def handle(self, request: MessageType) -> MessageType:
        if self.model == "safe7":
            return m.Failure(code=m.FailureType.InvalidProtocol)
        match request:
            case m.Initialize():
                known = request.session_id
                self.session = known if known and known in self.wallets else secrets.token_bytes(32)
                self.wallets.setdefault(self.session)
                return self.features()
            case m.GetFeatures():
                return self.features()
            case m.Ping():
                return m.Success(message=request.message)
            case m.Cancel():
                raise Refusal(m.FailureType.ActionCancelled, "Cancelled")
            case m.GetPublicKey():
                return self.public_key(request)
            case m.EthereumGetAddress():
                return self.address(request)
            case m.EthereumSignMessage():
                return self.sign_message(request)
            case m.EthereumSignTxEIP1559():
                return self.sign_transaction(request)
        raise Refusal(m.FailureType.UnexpectedMessage, "Unexpected message")

    def features(self) -> m.Features:
        one = self.model == "one"
        capabilities = [m.Capability.Bitcoin, m.Capability.Ethereum]
        return m.Features(
            vendor="trezor.io",
            major_version=1 if one else 2,
            minor_version=14 if one else 9,
            patch_version=0,
            model="1" if one else "Safe 3",
            internal_model="T1B1" if one else "T2B1",
            initialized=True,
            unlocked=self.unlocked,
            pin_protection=bool(self.pin),
            passphrase_protection=self.passphrase is not None,
            capabilities=capabilities if one else [*capabilities, m.Capability.PassphraseEntry],
            session_id=self.session,
        )

    def ask(self, question: MessageType, expected: type[Reply]) -> Reply:
        self.wire.write(question)
        while (reply := self.wire.read()) is None:
            pass
        if not isinstance(reply, expected):
            raise self.interruption(reply)
        return reply

    def interruption(self, message: MessageType) -> Exception:
        if isinstance(message, m.Initialize):
            return Restart(message)
        if isinstance(message, m.Cancel):
            return Refusal(m.FailureType.ActionCancelled, "Cancelled")
        return Refusal(m.FailureType.UnexpectedMessage, "Unexpected message")

    def confirm(self, code: m.ButtonRequestType, fields: dict[str, str], steps: list[Step]) -> None:
        """The owner reads to the last screen, and answers there."""
        self.ask(m.ButtonRequest(code=code), m.ButtonAck)
        prompt = self.owner.begin()
        prompt.fields = fields
        try:
            for number, screens in enumerate(steps):
                if number:
                    self.ask(m.ButtonRequest(code=code), m.ButtonAck)
                prompt.screens += screens
                prompt.presses = len(prompt.screens) - 1
            approved = self.answer(prompt)
        except (Refusal, Restart, ValueError):
            self.owner.end(prompt, "cancelled")
            raise
        if not approved:
            raise Refusal(m.FailureType.ActionCancelled, "Cancelled")

    def answer(self, prompt: Prompt) -> bool:
        while True:
            with self.owner.changed:
                if (approved := self.owner.decide(prompt)) is not None:
                    prompt.presses += 1
                    return approved
            if message := self.wire.read(0.05):
                raise self.interruption(message)

    def unlock(self) -> None:
        if self.model != "one":
            self.ask(m.ButtonRequest(code=m.ButtonRequestType.PinEntry), m.ButtonAck)
            return
        grid = self.shuffler.sample("123456789", 9)
        positions = "".join(str(grid.index(digit) + 1) for digit in self.pin)
        self.owner.extra["pinPositions"] = positions
        try:
            typed = self.ask(m.PinMatrixRequest(type=m.PinMatrixRequestType.Current), m.PinMatrixAck).pin
        finally:
            self.owner.extra["pinPositions"] = None
        self.owner.extra["pinAttempts"] += 1
        if typed != positions:
            raise Refusal(m.FailureType.PinInvalid, "PIN invalid")

    def read_passphrase(self) -> str:
        if self.passphrase is None:
            return ""
        reply = self.ask(m.PassphraseRequest(), m.PassphraseAck)
        if reply.on_device and self.model != "one" and reply.passphrase is None:
            self.ask(m.ButtonRequest(code=m.ButtonRequestType.PassphraseEntry), m.ButtonAck)
            return self.passphrase
        if reply.on_device or reply.passphrase is None:
            raise Refusal(m.FailureType.DataError, "No passphrase provided")
        if reply.passphrase:
            steps = self.layout.passphrase(reply.passphrase)
            self.confirm(m.ButtonRequestType.Other, {"Passphrase": reply.passphrase}, steps)
        return reply.passphrase

    def wallet(self) -> SLIP10:
        if not self.unlocked:
            self.unlock()
            self.unlocked = True
        wallet = self.wallets.get(self.session) or keys.root(self.seed, self.read_passphrase())
        self.wallets[self.session] = wallet
        return wallet

    def ethereum_wallet(self, path: list[int]) -> SLIP10:
        wallet = self.wallet()
        if path[:2] not in (keys.DEFAULT_PATH[:2], [keys.HARDENED | 44, keys.HARDENED | 1]):
            raise Refusal(m.FailureType.DataError, "Forbidden key path")
        return wallet

    def public_key(self, request: m.GetPublicKey) -> m.PublicKey:
        """Trezor's client opens every session with this."""
        wallet, path = self.wallet(), list(request.address_n)
        chain_code, public_key = wallet.get_extended_pubkey_from_path(path)
        node = m.HDNodeType(
            depth=len(path), fingerprint=0, child_num=path[-1], chain_code=chain_code, public_key=public_key
        )
        return m.PublicKey(node=node, xpub=wallet.get_xpub_from_path(path))

    def address(self, request: m.EthereumGetAddress) -> m.EthereumAddress:
        path = list(request.address_n)
        address = keys.address(self.ethereum_wallet(path), path)
        if request.show_display:
            self.confirm(m.ButtonRequestType.Address, {"Address": address}, self.layout.address(address))
        return m.EthereumAddress(address=address)

    def sign_message(self, request: m.EthereumSignMessage) -> m.EthereumMessageSignature:
        path, text = list(request.address_n), request.message
        wallet = self.ethereum_wallet(path)
        address = keys.address(wallet, path)
        shown = text.decode() if text.isascii() else text.hex()
        fields = {"Signing address": address, "Message": shown}
        self.confirm(m.ButtonRequestType.Other, fields, self.layout.message(address, text))
        r, s, parity = keys.sign(wallet, path, b"\x19Ethereum Signed Message:\n%d%b" % (len(text), text))
        return m.EthereumMessageSignature(signature=r + s + bytes([27 + parity]), address=address)

    def sign_transaction(self, tx: m.EthereumSignTxEIP1559) -> m.EthereumTxRequest:
        path = list(tx.address_n)
        wallet = self.ethereum_wallet(path)
        to, data = unhex(tx.to or ""), tx.data_initial_chunk or b""
        if len(data) > min(tx.data_length, DATA_CHUNK) or len(to) not in (0, 20) or not (to or data):
            raise Refusal(m.FailureType.DataError, "Safety check failed")
        transfer = Transfer(
            chain_id=tx.chain_id,
            to=keys.checksummed(to) if to else None,
            value=int.from_bytes(tx.value),
            data_start=data,
            data_size=tx.data_length,
            max_fee_per_gas=int.from_bytes(tx.max_gas_fee),
            priority_fee_per_gas=int.from_bytes(tx.max_priority_fee),
            max_fee=int.from_bytes(tx.gas_limit) * int.from_bytes(tx.max_gas_fee),
        )
        fields = {
            "To": transfer.to or "new contract",
            "Amount": f"{transfer.value} wei",
            "Maximum fee": f"{transfer.max_fee} wei",
            "Chain id": str(tx.chain_id),
        }
        if data:
            fields |= {"Data size": f"{tx.data_length} bytes", "Data": data[:120].hex()}
        self.confirm(m.ButtonRequestType.SignTx, fields, self.layout.transaction(transfer))
        while wanted := min(tx.data_length - len(data), DATA_CHUNK):
            chunk = self.ask(m.EthereumTxRequest(data_length=wanted), m.EthereumTxAck).data_chunk
            if not 0 < len(chunk) <= wanted:
                raise Refusal(m.FailureType.DataError, "Too much data")
            data += chunk
        access = [[unhex(item.address), list(item.storage_keys)] for item in tx.access_list]
        fees = [tx.max_priority_fee, tx.max_gas_fee, tx.gas_limit]
        encoded = _rlp.encode([tx.chain_id, tx.nonce, *fees, to, tx.value, data, access])  # type: ignore[list-item]
        r, s, parity = keys.sign(wallet, path, b"\x02" + encoded)
        return m.EthereumTxRequest(signature_v=parity, signature_r=r, signature_s=s)


def unhex(address: str) -> bytes:
    return bytes.fromhex(address.removeprefix("0x"))


def run(seed: str, model: str, pin: str, passphrase: str | None, any_port: bool) -> None:
    with contextlib.nullcontext() if any_port else take_turn():
        wire, owner = Wire(0 if any_port else EMULATOR_PORT), Owner()
        simulator = Simulator(wire, owner, seed, model, pin, passphrase)
        address = keys.address(keys.root(seed, passphrase or ""), keys.DEFAULT_PATH)
        env = {"AEGIS_OWNER_TREZOR_EMULATOR": f"{LOOPBACK}:{wire.port}" if any_port else "1"}
        announce(owner, env, address, wire.port)
        simulator.serve()
