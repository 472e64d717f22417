"""Logs inputs, and waits for a service to have taken one in."""

import asyncio
from contextlib import suppress

from crosspoll_common import clock
from crosspoll_common.log import is_conflict
from crosspoll_common.records import Outgoing
from crosspoll_common.resources import Resources
from crosspoll_events.envelope import Envelope, Event, Origin, new_input
from crosspoll_events.subjects import partition_of

PATIENCE_SECONDS = 10


def envelop(user: str, data: Event, after: Origin | None = None) -> Envelope:
    return new_input(data, user=user, time=clock.now(), source="gateway", after=after)


async def submit(resources: Resources, user: str, data: Event, after: Origin | None = None) -> int:
    return await resources.log.append(envelop(user, data, after))


async def submit_if_last_is(resources: Resources, user: str, data: Event, last: int) -> int | None:
    """Log it only if the user's last event of its type is still at `last`, or 0 for none."""
    expected = {"Nats-Expected-Last-Subject-Sequence": str(last)}
    try:
        return await resources.log.send(Outgoing.of(envelop(user, data)), expected)
    except Exception as error:
        if is_conflict(error):
            return None
        raise


async def taken_in(resources: Resources, service: str, user: str, sequence: int) -> bool:
    """Wait until the service's views show the event. It is safe in the log either way."""
    query = f"SELECT checkpoint FROM {service}.progress_v1 WHERE partition = $1"
    pause = 0.004
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while await resources.postgres.fetchval(query, partition_of(user)) < sequence:
                await asyncio.sleep(pause := min(pause * 1.5, 0.25))
            return True
    return False
