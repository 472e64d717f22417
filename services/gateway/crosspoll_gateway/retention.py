"""Deletes what has been kept for long enough, once no service needs it for a rebuild."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import cast

import structlog
from prometheus_client import Counter

from crosspoll_client.operating import Expiry
from crosspoll_common import clock
from crosspoll_common.database import exclusively
from crosspoll_common.exports import time_of
from crosspoll_common.failures import describe
from crosspoll_common.log import EventLog
from crosspoll_common.records import Record
from crosspoll_common.resources import Resources
from crosspoll_common.service import SERVICES
from crosspoll_events import EVENT_TYPES
from crosspoll_events.envelope import Envelope, UnreadableEvent
from crosspoll_events.runtime import HistoryExpired, RetentionApplied, StateSaved
from crosspoll_events.subjects import SYSTEM_USER, event_filter
from crosspoll_gateway.accounts import settings_of, user_names
from crosspoll_gateway.batches import sweep_batches_and_adapters
from crosspoll_gateway.inbox import submit
from crosspoll_gateway.uploads import sweep_uploads

logger = structlog.get_logger()

DELETED = Counter("crosspoll_events_expired", "Events that retention has deleted.")

LOCK = "an erasure, a backup or a run of retention"
RUN_EVERY = timedelta(days=1)
# A clock that is years ahead must not erase everything. After a real gap, it catches up in strides.
LONGEST_STRIDE = timedelta(days=7)
LOOK_EVERY_SECONDS = 3_600
SNAPSHOT_PATIENCE_SECONDS = 15
USERS_READ_APART = 32
"""For so few, it is cheaper to look for each one's snapshots than to read everyone's."""
FIRST_RETRY_SECONDS = 300
# Events are nearly in order of time. A few from a wrong clock must not end the search.
YOUNG_EVENTS_THAT_END_A_SEARCH = 5_000

Cutoffs = dict[str, datetime]


async def run_daily(resources: Resources) -> None:
    pause, completed = 1, ""
    while True:
        await asyncio.sleep(pause)
        try:
            last = await last_run(resources.log)
            now = clock.now()
            await resources.deliveries.expire(now)
            if last is None or abs(now - last.time) >= RUN_EVERY:
                as_of = min(now, last.data.as_of + LONGEST_STRIDE) if last else now
                await expire(resources, as_of)
                last = await last_run(resources.log)
            if last and last.data.users_postponed and last.id != completed:
                await _complete(resources, last)
                completed = last.id
            pause = LOOK_EVERY_SECONDS
        except Exception as error:  # Another replica is at it, or a server is down.
            logger.info("retention put off", why=describe(error))
            pause = min(pause * 4, LOOK_EVERY_SECONDS)


async def _complete(resources: Resources, run: Envelope[RetentionApplied]) -> None:
    """Tries those whom it postponed again, ever less often, until the next run is due.

    It counts from the same instant and logs no run, so it neither strides on nor puts that off.
    """
    due_at = run.time + timedelta(seconds=FIRST_RETRY_SECONDS)
    while abs((now := clock.now()) - run.time) < RUN_EVERY:
        if now < due_at:
            await asyncio.sleep(min((due_at - now).total_seconds(), LOOK_EVERY_SECONDS))
            await resources.deliveries.expire(clock.now())
            continue
        async with exclusively(resources.postgres, LOCK):
            if not (await _apply(resources, run.data.as_of)).users_postponed:
                return
        due_at = now + (now - run.time)


async def last_run(log: EventLog) -> Envelope[RetentionApplied] | None:
    record = await log.last(event_filter(user=SYSTEM_USER, type_name=RetentionApplied.name))
    return cast("Envelope[RetentionApplied]", record.event()) if record else None


async def expire(resources: Resources, as_of: datetime) -> Expiry:
    async with exclusively(resources.postgres, LOCK):
        expiry = await _apply(resources, as_of)
        applied = RetentionApplied(
            as_of=as_of,
            events_deleted=expiry.events_deleted,
            users_postponed=len(expiry.users_postponed),
        )
        await submit(resources, SYSTEM_USER, applied)
    return expiry


async def _apply(resources: Resources, as_of: datetime) -> Expiry:
    log, cutoffs = resources.log, await _cutoffs(resources, as_of)
    expired = await _find_expired(log, cutoffs)
    events = uploads = 0
    asked = {
        user: await submit(resources, user, HistoryExpired(before=cutoffs[user]))
        for user in expired
    }
    saved, superseded = await await_snapshots(log, asked)
    for user in saved:
        events += await _delete(log, [*expired[user], *superseded[user]])
        uploads += await sweep_uploads(resources, user, asked[user])
    await sweep_batches_and_adapters(resources, cutoffs)
    postponed = tuple(user for user in asked if user not in saved)
    logger.info("retention applied", events=events, uploads=uploads, postponed=len(postponed))
    return Expiry(events_deleted=events, uploads_deleted=uploads, users_postponed=postponed)


async def _cutoffs(resources: Resources, now: datetime) -> dict[str, Cutoffs]:
    # From the log: after an import the table of users is still empty, and a run counts for a day.
    users = await user_names(resources)
    return {
        user: {
            kind: now - timedelta(days=days)
            for kind, days in (await settings_of(resources, user)).settings.retention
        }
        for user in (*users, SYSTEM_USER)
    }


async def _find_expired(log: EventLog, cutoffs: Mapping[str, Cutoffs]) -> dict[str, list[int]]:
    latest = max(cutoff for kinds in cutoffs.values() for cutoff in kinds.values())
    expired: dict[str, list[int]] = defaultdict(list)
    time, young = latest, 0
    async for records in log.read([event_filter()], 0, await log.last_sequence()):
        for record in records:
            time = time_of(record) or time  # What is unreadable is as old as its neighbour.
            young = young + 1 if time >= latest else 0
            if kind := EVENT_TYPES.get(record.type):
                cutoff = cutoffs.get(record.user, {}).get(kind.retention)
                if cutoff and time < cutoff:
                    expired[record.user].append(record.sequence)
        if young >= YOUNG_EVENTS_THAT_END_A_SEARCH:
            break
    return expired


async def await_snapshots(
    log: EventLog, asked: Mapping[str, int]
) -> tuple[list[str], dict[str, list[int]]]:
    """The users whose state every service has saved anew, and each user's older snapshots."""
    missing = {user: set(SERVICES) for user in asked}
    superseded: dict[str, list[int]] = defaultdict(list)
    if not asked:
        return [], superseded
    first = min(asked.values())
    for user in asked if len(asked) <= USERS_READ_APART else [None]:
        subject = event_filter(user=user, type_name=StateSaved.name)
        async for records in log.read([subject], 0, first):
            for record in records:
                superseded[record.user].append(record.sequence)
    async with log.follow([event_filter(type_name=StateSaved.name)], first) as reader:
        with suppress(TimeoutError):
            async with asyncio.timeout(SNAPSHOT_PATIENCE_SECONDS) as patience:
                while any(missing.values()):
                    for record in await reader.take():
                        patience.reschedule(
                            asyncio.get_running_loop().time() + SNAPSHOT_PATIENCE_SECONDS
                        )
                        if record.user in asked and record.sequence < asked[record.user]:
                            superseded[record.user].append(record.sequence)
                        elif record.user in asked:
                            missing[record.user].discard(_saver(record, asked[record.user]))
    return [user for user, services in missing.items() if not services], superseded


def _saver(record: Record, asked_at: int) -> str | None:
    with suppress(UnreadableEvent):
        event = record.event()
        whole = isinstance(saved := event.data, StateSaved) and saved.part == saved.parts
        if whole and event.decided_at and event.decided_at[0] >= asked_at:
            return event.source
    return None


async def _delete(log: EventLog, sequences: Iterable[int]) -> int:
    count = 0
    for sequence in sequences:
        count += await log.erase(sequence)
    DELETED.inc(count)
    return count
