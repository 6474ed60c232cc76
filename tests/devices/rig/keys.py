"""Ethereum keys of a test seed."""

import hashlib

from coincurve import PrivateKey
from Crypto.Hash import keccak as keccak_hash
from slip10 import SLIP10

HARDENED = 1 << 31
DEFAULT_PATH = [HARDENED | 44, HARDENED | 60, HARDENED, 0, 0]


def keccak(data: bytes) -> bytes:
    return keccak_hash.new(data=data, digest_bits=256).digest()


def checksummed(address: bytes) -> str:
    digits = address.hex()
    mask = keccak(digits.encode()).hex()
    return "0x" + "".join(d.upper() if m >= "8" else d for d, m in zip(digits, mask, strict=False))


def root(words: str, passphrase: str = "") -> SLIP10:
    # As on a device, the passphrase's bytes are taken as they come: normalising is the host's job.
    salt = b"mnemonic" + passphrase.encode()
    return SLIP10.from_seed(hashlib.pbkdf2_hmac("sha512", words.encode(), salt, 2048))


def address(wallet: SLIP10, path: list[int]) -> str:
    point = PrivateKey(wallet.get_privkey_from_path(path)).public_key.format(compressed=False)
    return checksummed(keccak(point[1:])[12:])


def sign(wallet: SLIP10, path: list[int], preimage: bytes) -> tuple[bytes, bytes, int]:
    """Returns r, s and the parity."""
    signature = PrivateKey(wallet.get_privkey_from_path(path)).sign_recoverable(preimage, hasher=keccak)
    return signature[:32], signature[32:64], signature[64]
