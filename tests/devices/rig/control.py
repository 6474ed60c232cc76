"""The owner of an emulated wallet, and the HTTP interface through which a test directs them."""

import json
import os
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

LOOPBACK = "127.0.0.1"
ANSWERS = ("approve", "reject", "wait")
PATIENCE_SECONDS = int(os.environ.get("AEGIS_TEST_PATIENCE_MS", "240000")) / 1000


@dataclass
class Prompt:
    """One request that the device put to its owner."""

    # The lines of each screen, in the order shown.
    screens: list[list[str]] = field(default_factory=list)
    # To read every screen and answer. Both buttons together are one press. A Flex has none.
    presses: int = 0
    # Each value whole, however many lines and pages it took.
    fields: dict[str, str] = field(default_factory=dict)
    # approved, rejected, or cancelled by the computer; None while it is open.
    outcome: str | None = None


class Owner:
    """Approves everything until told otherwise. The device's thread and the server's share it."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.prompts: list[Prompt] = []
        self.waiting = False
        # What else a device reports, and the further settings that it takes.
        self.extra: dict[str, Any] = {}
        self.settings: dict[str, Callable[[Any], None]] = {}
        self._answers = ["approve"]

    def begin(self) -> Prompt:
        with self.changed:
            self.prompts.append(prompt := Prompt())
            return prompt

    def decide(self, prompt: Prompt) -> bool | None:
        """Whether to approve a prompt that has been read to its end. None is not yet."""
        with self.changed:
            answer = self._answers[0]
            if answer == "wait":
                self.waiting = True
                self.changed.notify_all()
                return None
            self._answers = self._answers[1:] or self._answers
            self.end(prompt, "approved" if answer == "approve" else "rejected")
            return answer == "approve"

    def end(self, prompt: Prompt, outcome: str) -> None:
        with self.changed:
            prompt.outcome = outcome
            self.waiting = False
            self.changed.notify_all()

    def apply(self, changes: dict[str, Any]) -> None:
        if unknown := changes.keys() - {"answers", "forget", *self.settings}:
            raise ValueError(f"this device has no setting {sorted(unknown)}")
        for name in changes.keys() & self.settings.keys():
            self.settings[name](changes[name])
        with self.changed:
            answers = changes.get("answers", self._answers)
            if not answers or not all(answer in ANSWERS for answer in answers):
                raise ValueError(f"answers must be a list of {ANSWERS}")
            self._answers = answers
            if changes.get("forget"):
                self.prompts.clear()

    def until(self, condition: Callable[[], bool]) -> None:
        with self.changed:
            if not self.changed.wait_for(condition, PATIENCE_SECONDS):
                raise TimeoutError("the device never got there")

    def state(self) -> dict[str, Any]:
        with self.changed:
            return {"prompts": [asdict(p) for p in self.prompts], "waiting": self.waiting, **self.extra}


def announce(owner: Owner, env: dict[str, str], address: str, port: int) -> None:
    """Starts the control server, and prints the line that says that the device is ready."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            conditions = {
                "/": lambda: True,
                "/waiting": lambda: owner.waiting,
                "/answered": lambda: all(prompt.outcome for prompt in owner.prompts),
            }
            self.respond(lambda: owner.until(conditions[self.path]))

        def do_POST(self) -> None:
            self.respond(
                lambda: owner.apply(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            )

        def respond(self, action: Callable[[], None]) -> None:
            try:
                action()
                status, body = 200, owner.state()
            except (KeyError, TimeoutError, TypeError, ValueError) as error:
                status, body = 400, {"error": repr(error), **owner.state()}
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_: Any) -> None:
            pass

    server = ThreadingHTTPServer((LOOPBACK, 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://{LOOPBACK}:{server.server_port}"
    print(json.dumps({"env": env, "address": address, "port": port, "controlUrl": url}), flush=True)
