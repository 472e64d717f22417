"""Native notifications. A card's text is only ever an argument, never a script or an option."""

import html
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from crosspoll_client import Delivery
from crosspoll_common.errors import Problem
from crosspoll_events.cards import Answer

OnAnswer = Callable[[str, Answer], None]

FAILS_WITHIN_SECONDS = 0.5
_SCRIPT = """on run argv
display notification (item 2 of argv) with title (item 1 of argv)
end run"""


class Notifier(Protocol):
    def show(self, delivery: Delivery) -> None: ...

    def close(self) -> None:
        """Take down what has buttons, since nothing would hear them any more."""


def find_notifier(on_answer: OnAnswer) -> Notifier:
    osascript, notify_send = shutil.which("osascript"), shutil.which("notify-send")
    if osascript and (sys.platform == "darwin" or not notify_send):
        return Osascript(osascript)
    if notify_send:
        return NotifySend(notify_send, on_answer)
    raise Problem(
        "--notify needs osascript (macOS) or notify-send (Linux). "
        "Install libnotify, which Debian and Ubuntu call libnotify-bin."
    )


class Osascript:
    """Its notifications have no buttons, and cannot be taken down."""

    def __init__(self, program: str) -> None:
        self._program = program

    def show(self, delivery: Delivery) -> None:
        if delivery.kind != "withdraw":
            text = (_title(delivery), _printable(delivery.body))
            with _start(self._program, "-e", _SCRIPT, "--", *text) as process:
                _check(process, None)

    def close(self) -> None:
        pass


class NotifySend:
    """With buttons, the program lasts as long as its notification, and prints what was pressed."""

    def __init__(self, program: str, on_answer: OnAnswer) -> None:
        self._program, self._on_answer = program, on_answer
        self._showing: dict[str, subprocess.Popen[str]] = {}
        with _start(program, "--help") as usage:
            self._has_buttons = "--action" in usage.communicate()[0]

    def show(self, delivery: Delivery) -> None:
        self._take_down(delivery.card_id)
        if delivery.kind == "withdraw":
            return
        buttons = _buttons(delivery) if self._has_buttons else {}
        process = _start(
            self._program,
            "--app-name=crosspoll",
            f"--urgency={_urgency(delivery)}",
            *(f"--action={answer}={label}" for answer, label in buttons.items()),
            "--",
            *_summary_and_body(delivery),
        )
        with suppress(subprocess.TimeoutExpired):
            _check(process, FAILS_WITHIN_SECONDS if buttons else None)
        self._showing[delivery.card_id] = process
        threading.Thread(target=self._await_press, args=(delivery, process), daemon=True).start()

    def close(self) -> None:
        for card_id in list(self._showing):
            self._take_down(card_id)

    def _take_down(self, card_id: str) -> None:
        if process := self._showing.pop(card_id, None):
            process.send_signal(signal.SIGINT)  # On that, it closes its notification.

    def _await_press(self, delivery: Delivery, process: subprocess.Popen[str]) -> None:
        pressed = process.communicate()[0].strip()
        for answer in _buttons(delivery):
            if answer == pressed:
                self._on_answer(delivery.card_id, answer)


def _buttons(delivery: Delivery) -> dict[Answer, str]:
    yes = _one_line(delivery.accept_label) or "Yes"
    labels: dict[Answer, str] = {"accept": yes, "dismiss": "Dismiss", "later": "Later"}
    return {answer: label for answer, label in labels.items() if answer in delivery.answers}


def _urgency(delivery: Delivery) -> str:
    if delivery.urgency == "immediate":
        return "critical"
    return "low" if delivery.tier == "subtle_suggestion" else "normal"


def _summary_and_body(delivery: Delivery) -> tuple[str, str]:
    summary, body = _title(delivery), _printable(delivery.body)
    # Desktops differ on whether a summary is markup, so only in the body is a tag surely text.
    if "<" in summary:
        summary, body = "crosspoll", f"{summary}\n{body}"
    # notify-send itself would turn \074 into <.
    return summary, html.escape(body, quote=False).replace("\\", "\\\\")


def _title(delivery: Delivery) -> str:
    title = _one_line(delivery.title) or "crosspoll"
    return f"Updated: {title}" if delivery.kind == "update" else title


def _one_line(text: str) -> str:
    return " ".join(_printable(text).split())


def _printable(text: str) -> str:
    return "".join(letter if letter >= " " or letter == "\n" else " " for letter in text)


def _start(*command: str) -> subprocess.Popen[str]:
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, text=True, errors="replace"
    )


def _check(process: subprocess.Popen[str], seconds: float | None) -> None:
    """Ending here leaves the card unacknowledged, so it goes on to another channel."""
    if status := process.wait(seconds):
        why = process.communicate()[1].strip() or f"exit status {status}"
        raise Problem(f"A notification failed ({why}). Run --notify in a desktop session.")
