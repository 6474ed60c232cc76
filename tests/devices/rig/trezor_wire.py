"""Trezor's packets over UDP. Messages are encoded by Trezor's own library."""

import contextlib
import fcntl
import socket
import struct
import tempfile
from pathlib import Path
from typing import IO

from trezorlib.mapping import DEFAULT_MAPPING
from trezorlib.protobuf import MessageType

from .control import LOOPBACK

EMULATOR_PORT = 21324
PACKET_SIZE = 64
HEADER = struct.Struct(">3sHL")


def take_turn() -> IO[str]:
    """Waits until no other rig has the emulator's port, which is ours while the file stays open."""
    lock = (Path(tempfile.gettempdir()) / "aegis-owner-trezor-rig.lock").open("a")
    fcntl.flock(lock, fcntl.LOCK_EX)
    return lock


class Wire:
    """The device's end. Like Trezor's emulator, it answers whoever sent the last packet."""

    def __init__(self, port: int) -> None:
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.bind((LOOPBACK, port))
        self.port: int = self.socket.getsockname()[1]
        self.peer = (LOOPBACK, 0)

    def read(self, timeout: float | None = None) -> MessageType | None:
        """The next message, or None if none starts in time. A ValueError is one that makes no sense."""
        with contextlib.suppress(TimeoutError):
            while not (packet := self.packet(timeout)).startswith(b"?##"):
                pass
            _, kind, length = HEADER.unpack_from(packet)
            body = packet[HEADER.size :]
            while len(body) < length:
                body += self.packet(5)[1:]
            try:
                return DEFAULT_MAPPING.decode(kind, body[:length])
            except (KeyError, OSError) as error:
                raise ValueError(f"message {kind} can't be decoded") from error
        return None

    def packet(self, timeout: float | None) -> bytes:
        self.socket.settimeout(timeout)
        while True:
            packet, self.peer = self.socket.recvfrom(PACKET_SIZE)
            if packet != b"PINGPING":
                return packet
            self.socket.sendto(b"PONGPONG", self.peer)

    def write(self, message: MessageType) -> None:
        kind, body = DEFAULT_MAPPING.encode(message)
        stream = HEADER.pack(b"?##", kind, len(body))[1:] + body
        for start in range(0, len(stream), PACKET_SIZE - 1):
            packet = b"?" + stream[start : start + PACKET_SIZE - 1]
            self.socket.sendto(packet.ljust(PACKET_SIZE, b"\0"), self.peer)
