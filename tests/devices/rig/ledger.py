"""Ledger's real Ethereum app, with Speculos running inside this process.

Speculos's own HTTP interface stays off: it listens on every address, and would have to be polled.
"""

import sys
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from speculos import main as speculos
from speculos.mcu import apdu, nbgl, seproxyhal

from . import keys
from .control import LOOPBACK, Owner, announce
from .ledger_hands import Buttons, Finger, Hands, Text, is_home

APPS = Path(__file__).parents[3] / ".tools/devices/apps"


def run(seed: str, model: str) -> None:
    owner = Owner()
    port: Future[int] = Future()

    def attend(hands: Hands) -> None:
        while not is_home(screen := hands.next_screen()):
            pass
        env = {"AEGIS_OWNER_LEDGER_EMULATOR": f"{LOOPBACK}:{port.result()}"}
        announce(owner, env, keys.address(keys.root(seed), keys.DEFAULT_PATH), port.result())
        hands.attend(screen)

    class LoopbackServer(apdu.ApduServer):  # type: ignore[misc]
        def __init__(self, **_: Any) -> None:
            super().__init__(LOOPBACK, 0)
            port.set_result(self.socket.getsockname()[1])

    class WatchedDevice(seproxyhal.SeProxyHal):  # type: ignore[misc]
        def __init__(self, *args: Any) -> None:
            super().__init__(*args)
            self.hands = Finger(owner, self) if model == "flex" else Buttons(owner, self)
            threading.Thread(target=attend, args=[self.hands], daemon=True).start()

        def apply_automation(self) -> None:
            """Speculos calls this once a screen is fully drawn."""
            if screen := [Text(it.text, it.x, it.y) for it in self.events if not it.clear]:
                self.hands.screens.put(screen)
            self.events.clear()

    # The app reports each line as it draws it. Painting the pixels too would take most of a test's time.
    for shape in ("rect", "horizontal_line", "line", "image", "image_rle", "image_file"):
        setattr(nbgl.NBGL, f"hal_draw_{shape}", lambda *_: [])
    apdu.ApduServer = LoopbackServer
    seproxyhal.SeProxyHal = WatchedDevice
    sys.argv[1:] = ["--model", model, "--display", "headless", "--api-port", "0", "--seed", seed]
    sys.argv += ["--log-level", "apdu:ERROR", str(APPS / f"ethereum-{model}.elf")]
    speculos.main()
