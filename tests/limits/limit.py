"""A stated limit, and what trying it must show."""

import re
from collections.abc import Callable
from dataclasses import dataclass

MB = 2**20


@dataclass(frozen=True)
class Trial:
    refusal: str = ""
    crash: str = ""
    seconds: float = 0
    """Of CPU, so that a busy machine changes little."""
    megabytes: float = 0


@dataclass(frozen=True)
class Limit:
    name: str
    prepare: Callable
    """Given a size, it returns the call to measure."""
    most: int
    """Written out as the manual gives it, so that a changed constant shows."""
    says: str
    """A pattern that the refusal must hold."""
    far: int | None = None
    """A size to try besides the first that is too large."""
    megabytes: int = 256
    seconds: int = 30
    refused_in: float = 2
    """More only where the input has to be read to be counted."""

    @property
    def sizes(self):
        return [self.most, self.most + 1, *([self.far] if self.far else [])]

    def fault_in(self, trial, size):
        if trial.crash:
            return trial.crash
        if size <= self.most:
            return trial.refusal and f"refused: {trial.refusal}"
        if not trial.refusal:
            return "taken"
        if not re.search(self.says, trial.refusal):
            return f"refused for another reason: {trial.refusal}"
        return f"refused only after {trial.seconds:.1f} s" * (trial.seconds > self.refused_in)


def limit(most, says, **terms):
    return lambda prepare: Limit(prepare.__name__, prepare, most, says, **terms)


def limits_in(*modules):
    return [each for module in modules for each in vars(module).values() if type(each) is Limit]


def filled(size, piece, head=b"", tail=b"", padding=b" "):
    """Exactly `size` bytes, of as many pieces as fit. A piece with `%07d` in it is numbered."""
    room = size - len(head) - len(tail)
    if b"%07d" in piece:
        body = b"".join(piece % number for number in range(room // len(piece % 0)))
    else:
        body = piece * (room // len(piece))
    return head + body.ljust(room, padding) + tail
