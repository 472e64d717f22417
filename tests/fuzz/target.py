"""A parser, what it may refuse with, and inputs to start from."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from crosspoll_common.errors import Problem

NOW = datetime(2026, 12, 1, 9, tzinfo=UTC)


@dataclass(frozen=True)
class Target:
    name: str
    read: Callable[[bytes], object]
    seeds: tuple[bytes, ...]
    refusal: type[Exception] | tuple[()]
    largest: int
    """The most bytes that can reach it, or enough to show how its time grows."""

    def takes(self, content):
        """False if it refuses in its own words. Any other exception is a finding."""
        try:
            self.read(content)
        except self.refusal:
            return False
        return True


def target(*seeds, refusal=Problem, largest=100_000, text=False):
    """Makes one of a function of bytes, or of `text`. Seeds are bytes, text, or values for JSON."""

    def made(read):
        of_bytes = (lambda content: read(content.decode(errors="replace"))) if text else read
        return Target(read.__name__, of_bytes, tuple(map(_as_bytes, seeds)), refusal, largest)

    return made


def _as_bytes(seed):
    if isinstance(seed, bytes):
        return seed
    return (seed if isinstance(seed, str) else json.dumps(seed)).encode()
