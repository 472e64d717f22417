"""Removes an erased user from what the services share. Each service empties its own schema.

Every step can be repeated, and the log goes last. So after a crash, events that are still there
show that there is more to do.
"""

from collections.abc import Iterable
from contextlib import suppress

import asyncpg
from redis import RedisError

from crosspoll_common.log import EventLog
from crosspoll_common.operations import drop_unfinished_rebuild
from crosspoll_common.records import Record
from crosspoll_common.resources import Resources
from crosspoll_events.accounts import UserErased
from crosspoll_events.subjects import event_filter


async def remove(resources: Resources, user: str, services: Iterable[str]) -> None:
    """Does nothing unless the user has a tombstone."""
    log = resources.log
    end = await log.last_sequence()  # First, so that a later namesake's events lie past it.
    if not await log.tombstones.of(user):
        return
    for service in services:
        await drop_unfinished_rebuild(resources.postgres, service)
    await resources.deliveries.erase(user)
    await resources.documents.erase(user)
    await _forget_counters(resources, user)
    async for records in log.read([event_filter(user=user)], 0, end):
        for record in records:
            if record.type != UserErased.name:
                await log.erase(record.sequence)


async def has_events(log: EventLog, user: str) -> bool:
    """Any besides tombstones."""
    after = 0
    while record := await log.next(event_filter(user=user), after):
        if record.type != UserErased.name:
            return True
        after = record.sequence
    return False


async def services_behind(
    resources: Resources, tombstone: Record, services: Iterable[str]
) -> tuple[str, ...]:
    """Those that have yet to take it in. Until they do, they hold rows and may still write."""
    behind = []
    for service in services:
        query = f"SELECT checkpoint FROM {service}.progress_v1 WHERE partition = $1"
        try:
            if await resources.postgres.fetchval(query, tombstone.partition) < tombstone.sequence:
                behind.append(service)
        except asyncpg.UndefinedTableError:  # It has never run against this database.
            continue
    return tuple(behind)


async def _forget_counters(resources: Resources, user: str) -> None:
    """A user's keys end with their name. All of them expire, so an outage need not hold us up."""
    with suppress(RedisError, OSError):
        async for key in resources.redis.scan_iter(f"crosspoll:*:{user}", count=1_000):
            await resources.redis.delete(key)
