"""Asking again until slow work has ended, through a restart if need be."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from crosspoll_client.cases import OUTAGE_PATIENCE_SECONDS
from crosspoll_client.transport import Unreachable

T = TypeVar("T")

LONGEST_PAUSE_SECONDS = 2


def polled(read: Callable[[], T]) -> Iterator[T]:
    pause, last_heard = 0.05, time.monotonic()
    while True:
        try:
            value = read()
        except Unreachable:
            if time.monotonic() - last_heard > OUTAGE_PATIENCE_SECONDS:
                raise
        else:
            yield value
            last_heard = time.monotonic()
        time.sleep(pause := min(pause * 1.5, LONGEST_PAUSE_SECONDS))
