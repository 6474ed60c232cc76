"""Plays the owner of Trezor's own emulator, a debug build that holds a seed, with no PIN or passphrase.

It relays every message, so as to know when the device waits for a button, which it then presses
through the emulator's debug port.
"""

import contextlib

from trezorlib import messages as m
from trezorlib import protocol_v1
from trezorlib.mapping import DEFAULT_MAPPING
from trezorlib.protobuf import MessageType
from trezorlib.transport import Timeout
from trezorlib.transport.udp import UdpTransport

from . import keys
from .control import LOOPBACK, Owner, Prompt, announce
from .trezor_wire import EMULATOR_PORT, Wire, take_turn

POLL_SECONDS = 0.01


class Port:
    def __init__(self, number: int) -> None:
        self.transport = UdpTransport(f"{LOOPBACK}:{number}")
        self.transport.open()
        if not self.transport.is_ready():
            raise SystemExit(f"No Trezor emulator answers on {LOOPBACK}:{number}.")

    def write(self, message: MessageType) -> None:
        protocol_v1.write(self.transport, *DEFAULT_MAPPING.encode(message))

    def read(self, timeout: float = 10) -> MessageType:
        return DEFAULT_MAPPING.decode(*protocol_v1.read(self.transport, timeout))


def relay(wire: Wire, device: Port, debug: Port, owner: Owner) -> None:
    # The firmware takes several buttons for one request. The owner decides once, at the first.
    prompt: Prompt | None = None
    button_wanted = False
    while True:
        if request := wire.read(POLL_SECONDS):
            button_wanted = isinstance(request, m.ButtonAck)
            if button_wanted:
                prompt = prompt or owner.begin()
            elif not isinstance(request, m.EthereumTxAck):
                if prompt and not prompt.outcome:
                    owner.end(prompt, "cancelled")
                prompt = None
            device.write(request)
        with contextlib.suppress(Timeout):
            wire.write(device.read(POLL_SECONDS))
        if prompt and button_wanted and (prompt.outcome or owner.decide(prompt) is not None):
            button = m.DebugButton.YES if prompt.outcome == "approved" else m.DebugButton.NO
            debug.write(m.DebugLinkDecision(button=button))
            button_wanted = False


def run() -> None:
    with take_turn():
        device, debug = Port(EMULATOR_PORT), Port(EMULATOR_PORT + 1)
        device.write(m.Initialize())
        device.read()
        device.write(m.EthereumGetAddress(address_n=keys.DEFAULT_PATH))
        reply = device.read()
        if not isinstance(reply, m.EthereumAddress) or not reply.address:
            raise SystemExit("The emulator must hold a seed, and have no PIN and no passphrase.")
        wire, owner = Wire(0), Owner()
        announce(owner, {}, reply.address, wire.port)
        relay(wire, device, debug, owner)
