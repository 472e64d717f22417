"""Waits in the log for what a service made of a request."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.subjects import event_filter
from crosspoll_gateway.access import Caller
from crosspoll_gateway.http import take_unless_closing

T = TypeVar("T")


async def first_result(
    caller: Caller, kinds: Iterable[type[Event]], after: int, pick: Callable[[Envelope], T | None]
) -> tuple[int, T]:
    """`pick` sees each of the caller's events of those kinds, until it returns something."""
    filters = [event_filter(user=caller.user, type_name=kind.name) for kind in kinds]
    async with caller.resources.log.follow(filters, after) as reader:
        while True:
            for record in await take_unless_closing(reader, caller.resources):
                if (result := pick(record.event())) is not None:
                    return record.sequence, result
