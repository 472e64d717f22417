"""Logs inputs, and waits for a service to have taken one in."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from fastapi import HTTPException

from crosspoll_common import clock
from crosspoll_common.database import Connection
from crosspoll_common.log import is_conflict
from crosspoll_common.records import Outgoing, Record
from crosspoll_common.resources import Resources
from crosspoll_events.envelope import Envelope, Event, Origin, UnreadableEvent, new_input
from crosspoll_events.subjects import event_filter, partition_of

PATIENCE_SECONDS = 10


def envelop(user: str, data: Event, after: Origin | None = None) -> Envelope:
    return new_input(data, user=user, time=clock.now(), source="gateway", after=after)


async def submit(resources: Resources, user: str, data: Event, after: Origin | None = None) -> int:
    return await resources.log.append(envelop(user, data, after))


async def tell(resources: Resources, service: str, user: str, data: Event) -> None:
    """Log it, and return once the service's views show it."""
    await until_shown(resources, service, user, await submit(resources, user, data))


async def until_shown(resources: Resources, service: str, user: str, sequence: int) -> None:
    if not await taken_in(resources, service, user, sequence):
        message = f"It is noted, but the {service} service has not got to it yet. Is it running?"
        raise HTTPException(504, message)


async def submit_if_last_is(resources: Resources, user: str, data: Event, last: int) -> int | None:
    """Log it only if the user's last event of its type is still at `last`, or 0 for none."""
    expected = {"Nats-Expected-Last-Subject-Sequence": str(last)}
    try:
        return await resources.log.send(Outgoing.of(envelop(user, data)), expected)
    except Exception as error:
        if is_conflict(error):
            return None
        raise


@asynccontextmanager
async def rebuilt(
    resources: Resources, service: str, user: str, decision: type[Event]
) -> AsyncIterator[Connection]:
    """A connection on which the service's views show each such decision of its about the user.

    While they are being rebuilt, a missing row would pass for something that never happened.
    """
    query = f"SELECT checkpoint, checksum FROM {service}.progress_v1 WHERE partition = $1"
    async with resources.postgres.acquire() as connection:
        [(checkpoint, checksum)] = await connection.fetch(query, partition_of(user))
        if checksum is None:  # Only live work leaves one, and that follows the rebuild.
            last = await resources.log.last(event_filter(user=user, type_name=decision.name))
            if last and checkpoint < _cause_of(last):
                raise HTTPException(503, f"The {service} is still reading the log. Try again soon.")
        yield connection


async def taken_in(resources: Resources, service: str, user: str, sequence: int) -> bool:
    """Wait until the service's views show the event. It is safe in the log either way."""
    query = f"SELECT checkpoint FROM {service}.progress_v1 WHERE partition = $1"
    pause = 0.004
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while await resources.postgres.fetchval(query, partition_of(user)) < sequence:
                if resources.closing.is_set() and pause > 0.1:  # The service may be stopping too.
                    return False
                await asyncio.sleep(pause := min(pause * 1.5, 0.25))
            return True
    return False


def _cause_of(record: Record) -> int:
    with suppress(UnreadableEvent):
        if place := record.event().decided_at:
            return place[0]
    return 0
