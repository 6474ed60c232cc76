"""Plays the owner of Trezor's own emulator, a debug build, after wiping it and loading a test seed.

It relays every message, so as to know when the device waits for a button, which it then presses
through the emulator's debug port.
"""

import contextlib
import select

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
        if not self.transport.socket or not self.transport.is_ready():
            raise SystemExit(f"No Trezor emulator answers on {LOOPBACK}:{number}.")
        self.socket = self.transport.socket

    def write(self, message: MessageType) -> None:
        protocol_v1.write(self.transport, *DEFAULT_MAPPING.encode(message))

    def read(self, timeout: float = 10) -> MessageType:
        # The timeout is for a message to start: a short one must not cut a message in two.
        if not select.select([self.socket], [], [], timeout)[0]:
            raise Timeout
        return DEFAULT_MAPPING.decode(*protocol_v1.read(self.transport, 10))


def prepare(device: Port, debug: Port, *requests: MessageType) -> None:
    for request in requests:
        device.write(request)
        while isinstance(reply := device.read(), m.ButtonRequest):
            device.write(m.ButtonAck())
            debug.write(m.DebugLinkDecision(button=m.DebugButton.YES))
        if isinstance(reply, m.Failure):
            raise SystemExit(f"The emulator refused {type(request).__name__}: {reply.message}")


def pin_positions(debug: Port, pin: str) -> str:
    debug.write(m.DebugLinkGetState())
    grid = m.DebugLinkState.ensure_isinstance(debug.read()).matrix or ""
    return "".join(str(grid.index(digit) + 1) for digit in pin)


def relay(wire: Wire, device: Port, debug: Port, owner: Owner, pin: str) -> None:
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
            owner.extra["pinAttempts"] += isinstance(request, m.PinMatrixAck)
            device.write(request)
        with contextlib.suppress(Timeout):
            reply = device.read(POLL_SECONDS)
            asks_for_pin = isinstance(reply, m.PinMatrixRequest)
            owner.extra["pinPositions"] = pin_positions(debug, pin) if asks_for_pin else None
            wire.write(reply)
        if prompt and button_wanted and (prompt.outcome or owner.decide(prompt) is not None):
            button = m.DebugButton.YES if prompt.outcome == "approved" else m.DebugButton.NO
            prompt.presses += 1
            debug.write(m.DebugLinkDecision(button=button))
            button_wanted = False


def run(seed: str, pin: str, passphrase: str | None) -> None:
    with take_turn():
        device, debug = Port(EMULATOR_PORT), Port(EMULATOR_PORT + 1)
        load = m.LoadDevice(mnemonics=[seed], pin=pin or None, passphrase_protection=passphrase is not None)
        prepare(device, debug, m.Initialize(), m.WipeDevice(), load, m.LockDevice())
        wire, owner = Wire(0), Owner()
        owner.extra.update(pinPositions=None, pinAttempts=0)
        announce(owner, {}, keys.address(keys.root(seed, passphrase or ""), keys.DEFAULT_PATH), wire.port)
        relay(wire, device, debug, owner, pin)
