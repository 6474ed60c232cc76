"""Ledger's real Ethereum app on a Nano S Plus, with Speculos running inside this process.

Speculos's own HTTP interface stays off: it listens on every address, and would have to be polled.
"""

import queue
import re
import sys
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from speculos import main as speculos
from speculos.mcu import apdu, seproxyhal

from . import keys
from .control import LOOPBACK, PATIENCE_SECONDS, Owner, announce

APP = Path(__file__).parents[3] / ".tools/devices/apps/ethereum-nanosp.elf"
LEFT, RIGHT, BOTH = 1, 2, 3
HOME = ["Ethereum", "app is ready"]
FIRST_SCREENS = ("Review ", "Verify ", "Blind signing ahead")
APPROVALS = ("Confirm", "Sign message", "Sign transaction", "Accept risk and ")
PAGE_NUMBER = re.compile(r" \(\d+/\d+\)$")


class Hands:
    """Presses the buttons as the owner decides, and reads each screen that follows."""

    def __init__(self, owner: Owner, device: Any) -> None:
        self.owner = owner
        self.device = device
        self.screens: queue.Queue[list[str]] = queue.Queue()
        self.errands: queue.Queue[tuple[bool, Future[None]]] = queue.Queue()
        owner.settings["blindSigning"] = self.ask_for_blind_signing

    def next_screen(self) -> list[str]:
        return self.screens.get(timeout=PATIENCE_SECONDS)

    def press(self, buttons: int) -> list[str]:
        self.device.handle_button(buttons, True)
        self.device.handle_button(buttons, False)
        return self.next_screen()

    def attend(self) -> None:
        screen = HOME
        while True:
            try:
                screen = self.screens.get(timeout=0.05)
            except queue.Empty:
                if screen == HOME and not self.errands.empty():
                    enabled, done = self.errands.get()
                    self.set_blind_signing(enabled)
                    done.set_result(None)
            if screen[0].startswith(FIRST_SCREENS):
                screen = self.review(screen)

    def review(self, screen: list[str]) -> list[str]:
        prompt = self.owner.begin()
        while screen[0] not in APPROVALS:
            prompt.screens.append(screen)
            if not screen[0].startswith(FIRST_SCREENS):
                label = PAGE_NUMBER.sub("", screen[0])
                prompt.fields[label] = prompt.fields.get(label, "") + "".join(screen[1:])
            screen = self.press(BOTH if screen[0] == "Blind signing ahead" else RIGHT)
        prompt.screens.append(screen)
        with self.owner.changed:
            while (approved := self.owner.decide(prompt)) is None:
                self.owner.changed.wait(0.05)
        if not approved:
            self.press(RIGHT)
        return self.press(BOTH)

    def ask_for_blind_signing(self, enabled: bool) -> None:
        done: Future[None] = Future()
        self.errands.put((enabled, done))
        done.result(PATIENCE_SECONDS)

    def set_blind_signing(self, enabled: bool) -> None:
        self.press(RIGHT)
        if (self.press(BOTH)[-1] == "Enabled") != enabled:
            self.press(BOTH)
        while self.press(RIGHT) != ["Back"]:
            pass
        self.press(BOTH)
        self.press(LEFT)


def run(seed: str) -> None:
    owner = Owner()
    port: Future[int] = Future()

    def attend(hands: Hands) -> None:
        while hands.next_screen() != HOME:
            pass
        env = {"AEGIS_OWNER_LEDGER_EMULATOR": f"{LOOPBACK}:{port.result()}"}
        announce(owner, env, keys.address(keys.root(seed), keys.DEFAULT_PATH), port.result())
        hands.attend()

    class LoopbackServer(apdu.ApduServer):  # type: ignore[misc]
        def __init__(self, **_: Any) -> None:
            super().__init__(LOOPBACK, 0)
            port.set_result(self.socket.getsockname()[1])

    class WatchedDevice(seproxyhal.SeProxyHal):  # type: ignore[misc]
        def __init__(self, *args: Any) -> None:
            super().__init__(*args)
            self.hands = Hands(owner, self)
            threading.Thread(target=attend, args=[self.hands], daemon=True).start()

        def apply_automation(self) -> None:
            """Speculos calls this once a screen is fully drawn."""
            if lines := [event.text for event in self.events if not event.clear]:
                self.hands.screens.put(lines)
            self.events.clear()

    apdu.ApduServer = LoopbackServer
    seproxyhal.SeProxyHal = WatchedDevice
    sys.argv[1:] = ["--model", "nanosp", "--display", "headless", "--api-port", "0", "--seed", seed]
    sys.argv += ["--log-level", "apdu:ERROR", str(APP)]
    speculos.main()
