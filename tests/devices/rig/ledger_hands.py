"""An owner's hands on a Ledger: they page through each request, read all of it, and answer."""

import queue
import re
from abc import ABC, abstractmethod
from concurrent.futures import Future
from typing import Any, NamedTuple

from .control import PATIENCE_SECONDS, Owner, Prompt

FIRST_SCREENS = ("Review ", "Verify ", "Blind signing ahead")


class Text(NamedTuple):
    """One line, as the app drew it."""

    words: str
    x: int
    y: int


Screen = list[Text]


def lines(screen: Screen) -> list[str]:
    return [text.words for text in screen]


def is_home(screen: Screen) -> bool:
    return lines(screen)[:2] in (["Ethereum", "app is ready"], ["Ethereum", "This app enables signing"])


class Hands(ABC):
    def __init__(self, owner: Owner, device: Any) -> None:
        self.owner = owner
        self.device = device
        self.screens: queue.Queue[Screen] = queue.Queue()

    def next_screen(self) -> Screen:
        return self.screens.get(timeout=PATIENCE_SECONDS)

    def attend(self, screen: Screen) -> None:
        while True:
            if screen[0].words.startswith(FIRST_SCREENS):
                prompt = self.owner.begin()
                last = self.read(screen, prompt)
                with self.owner.changed:
                    while (approved := self.owner.decide(prompt)) is None:
                        self.owner.changed.wait(0.05)
                    # Counted ahead, so that whoever sees the outcome sees the whole count.
                    prompt.presses += self.presses_to_answer(approved)
                screen = self.answer(last, approved)
                continue
            try:
                screen = self.screens.get(timeout=0.05)
            except queue.Empty:
                if is_home(screen):
                    self.at_home()

    @abstractmethod
    def read(self, screen: Screen, prompt: Prompt) -> Screen:
        """Records a request from its first screen on, and returns the one that asks for an answer."""

    @abstractmethod
    def answer(self, screen: Screen, approved: bool) -> Screen: ...

    def presses_to_answer(self, approved: bool) -> int:
        return 0

    def at_home(self) -> None:
        return


class Buttons(Hands):
    """For a Nano S Plus."""

    LEFT, RIGHT, BOTH = 1, 2, 3
    APPROVALS = ("Confirm", "Sign message", "Sign transaction", "Accept risk and ")
    PAGE_NUMBER = re.compile(r" \(\d+/\d+\)$")

    def __init__(self, owner: Owner, device: Any) -> None:
        super().__init__(owner, device)
        self.errands: queue.Queue[tuple[bool, Future[None]]] = queue.Queue()
        owner.settings["blindSigning"] = self.ask_for_blind_signing

    def press(self, buttons: int) -> Screen:
        self.device.handle_button(buttons, True)
        self.device.handle_button(buttons, False)
        return self.next_screen()

    def read(self, screen: Screen, prompt: Prompt) -> Screen:
        while True:
            title, *rest = shown = lines(screen)
            prompt.screens.append(shown)
            if title.startswith(self.APPROVALS):
                return screen
            if not title.startswith(FIRST_SCREENS):
                label = self.PAGE_NUMBER.sub("", title)
                prompt.fields[label] = prompt.fields.get(label, "") + "".join(rest)
            prompt.presses += 1
            screen = self.press(self.BOTH if title == "Blind signing ahead" else self.RIGHT)

    def answer(self, screen: Screen, approved: bool) -> Screen:
        if not approved:
            self.press(self.RIGHT)
        return self.press(self.BOTH)

    def presses_to_answer(self, approved: bool) -> int:
        return 1 if approved else 2

    def ask_for_blind_signing(self, enabled: bool) -> None:
        done: Future[None] = Future()
        self.errands.put((enabled, done))
        done.result(PATIENCE_SECONDS)

    def at_home(self) -> None:
        if self.errands.empty():
            return
        enabled, done = self.errands.get()
        self.press(self.RIGHT)
        if (self.press(self.BOTH)[-1].words == "Enabled") != enabled:
            self.press(self.BOTH)
        while lines(self.press(self.RIGHT)) != ["Back"]:
            pass
        self.press(self.BOTH)
        self.press(self.LEFT)
        done.set_result(None)


class Finger(Hands):
    """For a Flex, whose blind signing stays off."""

    FOOTER_TOP = 504
    # In the footer: Reject, Cancel or the cross that closes a long value; and the next page.
    LEAVE, NEXT = (50, 550), (430, 550)
    # Confirm, Hold to sign, or Yes, reject.
    MAIN_BUTTON = (240, 440)
    # Only its font tells a label from a value. One that isn't listed shows up in the value before it.
    LABELS = ("Address", "Message", "From", "To", "Amount", "Send", "Network", "Max fees")
    END_OF_STATEMENT = re.compile(r"void [\d :-]+UTC\.$")

    def tick(self) -> None:
        """Moves the app's clock on by 0.1 s, and returns once it has handled everything sent so far."""
        self.device.socket_helper.add_tick(wait_until_tick_is_processed=True)

    def tap(self, point: tuple[int, int]) -> None:
        self.device.handle_finger(*point, True)
        self.device.handle_finger(*point, False)

    def after(self, point: tuple[int, int]) -> Screen:
        self.tap(point)
        return self.next_screen()

    def read(self, screen: Screen, prompt: Prompt) -> Screen:
        prompt.screens.append(lines(screen))
        while True:
            screen = self.after(self.NEXT)
            prompt.screens.append(lines(screen))
            if "Hold to sign" in lines(screen):
                return screen
            label = ""
            for text in screen:
                if text.words == "Confirm":
                    return screen
                if text.words == "More":
                    prompt.fields[label] = self.read_more(text, prompt)
                elif text.words in self.LABELS:
                    label = text.words
                elif text.y < self.FOOTER_TOP:
                    prompt.fields[label] = prompt.fields.get(label, "") + text.words

    def read_more(self, button: Text, prompt: Prompt) -> str:
        """A long value has pages of its own. They have no numbers: the last is the one that won't turn."""
        self.tap((button.x, button.y))
        value = ""
        while True:
            page = self.next_screen()
            prompt.screens.append(lines(page))
            value += "".join(text.words for text in page[1:] if text.y < self.FOOTER_TOP)
            # A single page has Close for its whole footer. Turning a full last page crashes the app.
            if page[-1].y < self.FOOTER_TOP and not self.END_OF_STATEMENT.search(value):
                self.tap(self.NEXT)
                self.tick()
            if self.screens.empty():
                self.after(self.LEAVE)
                return value

    def answer(self, screen: Screen, approved: bool) -> Screen:
        if not approved:
            screen = self.after(self.LEAVE)
            return self.after(self.MAIN_BUTTON) if "Yes, reject" in lines(screen) else screen
        if "Confirm" in lines(screen):
            return self.after(self.MAIN_BUTTON)
        self.device.handle_finger(*self.MAIN_BUTTON, True)
        while self.screens.empty():
            self.tick()
        self.device.handle_finger(*self.MAIN_BUTTON, False)
        return self.next_screen()
