"""Events as the log holds them: bytes under a subject."""

import asyncio
from bisect import bisect_right
from collections.abc import AsyncIterator, Iterable
from functools import lru_cache
from operator import attrgetter
from sys import intern
from typing import NamedTuple, Self

from crosspoll_events.envelope import Envelope, decode, encode
from crosspoll_events.subjects import event_subject, partition_of

_SEQUENCE = attrgetter("sequence")


class Record(NamedTuple):
    """An event read from the log. Its subject says enough to route it without parsing it."""

    sequence: int
    partition: int
    user: str
    type: str
    body: bytes

    @classmethod
    def parse(cls, sequence: int, subject: str, body: bytes) -> Self:
        return cls._make((sequence, *_address(subject), body))

    def event(self) -> Envelope:
        return decode(self.type, self.body)


@lru_cache(maxsize=32_768)
def _address(subject: str) -> tuple[int, str, str]:
    # The partition is worked out, not read, so that a wrong subject cannot split a user.
    _, _, user, type_name = subject.split(".")
    return partition_of(user), intern(user), intern(type_name)


class Outgoing(NamedTuple):
    """An event on its way to the log."""

    id: str
    partition: int
    subject: str
    body: bytes

    @classmethod
    def of(cls, event: Envelope) -> Self:
        subject = event_subject(event.user, event.type)
        return cls(event.id, partition_of(event.user), subject, encode(event))

    @property
    def user(self) -> str:
        return self.subject.split(".")[2]


async def merged(reads: Iterable[AsyncIterator[list[Record]]]) -> AsyncIterator[list[Record]]:
    """Several ordered reads of different events, as one ordered read."""
    waiting: dict[AsyncIterator[list[Record]], list[Record]] = {read: [] for read in reads}

    async def refill(read: AsyncIterator[list[Record]]) -> None:
        while not waiting[read]:
            if (more := await anext(read, None)) is None:
                del waiting[read]
                return
            waiting[read] += more

    while True:
        refills = [asyncio.create_task(refill(read)) for read in waiting if not waiting[read]]
        try:
            await asyncio.gather(*refills)
        finally:
            for task in refills:
                task.cancel()
        if not waiting:
            return
        # Up to here, no read can still bring an earlier event.
        complete = min(records[-1].sequence for records in waiting.values())
        ready = []
        for records in waiting.values():
            count = bisect_right(records, complete, key=_SEQUENCE)
            ready += records[:count]
            del records[:count]
        yield sorted(ready, key=_SEQUENCE)
