"""Erases from the log what a person deleted: a case, a document, or an edition that was replaced.

The event that asks for it goes last. So after a crash, it shows that there is more to do.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Set
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

import structlog

from crosspoll_common import clock
from crosspoll_common.database import exclusively
from crosspoll_common.failures import describe
from crosspoll_common.log import EventLog
from crosspoll_common.records import Record
from crosspoll_common.resources import Resources
from crosspoll_common.tombstones import Erased
from crosspoll_events import EVENT_TYPES
from crosspoll_events.envelope import Event, UnreadableEvent
from crosspoll_events.knowledge import ORIGINALS, part_for
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.subjects import event_filter
from crosspoll_gateway.inbox import submit
from crosspoll_gateway.retention import LOCK, await_snapshots

logger = structlog.get_logger()

SETTLE_SECONDS = 3
"""For more deletions to join in, and for work that was stopped to log what it had in hand."""
LONGEST_PAUSE_SECONDS = 600
ORIGINALS_LAST = timedelta(days=1)


@dataclass
class _Asked:
    parts: set[str] = field(default_factory=set)
    sequences: list[int] = field(default_factory=list)


async def sweep_for_ever(resources: Resources) -> None:
    log, pause = resources.log, SETTLE_SECONDS
    while True:
        try:
            if await _await_deletion(log):
                await asyncio.sleep(pause)
            finished = await sweep(resources)
        except Exception as error:  # A backup is running, or a server is down.
            logger.info("deletion put off", why=describe(error))
            await asyncio.sleep(pause)
            finished = False
        pause = SETTLE_SECONDS if finished else min(pause * 2, LONGEST_PAUSE_SECONDS)


async def sweep(resources: Resources) -> bool:
    """Returns whether it erased all that had been asked for when it began."""
    log = resources.log
    async with exclusively(resources.postgres, LOCK):
        asked: dict[str, _Asked] = defaultdict(_Asked)
        async for record, data in _events(log, _filters("deletes")):
            asked[record.user].parts.update(data.deletes)
            asked[record.user].sequences.append(record.sequence)
        await _delete_originals(resources, asked)
        # What a service remembers may rest on those events, so it must save its state first.
        saving = {}
        for user in asked:
            with suppress(Erased):
                saving[user] = await submit(resources, user, HistoryExpired())
        saved, superseded = await await_snapshots(log, saving) if saving else ([], {})
        done = 0
        for user in saved:
            whole = await _erase_parts(log, user, asked[user].parts, before=saving[user])
            await _erase(log, superseded.get(user, ()))
            await _erase(log, asked[user].sequences if whole else ())
            done += whole
    return done == len(asked)


async def _await_deletion(log: EventLog) -> bool:
    """False if an hour passes without one."""
    with suppress(TimeoutError):
        async with asyncio.timeout(3_600), log.follow(_filters("deletes"), 0) as reader:
            while not await reader.take():
                continue
            return True
    return False


async def _erase_parts(log: EventLog, user: str, parts: Set[str], before: int) -> bool:
    """Returns whether that was all. Any that came after the snapshots must wait for new ones."""
    found = [
        record.sequence
        async for record, data in _events(log, _filters("part_of", user))
        if data.part_of in parts
    ]
    await _erase(log, [sequence for sequence in found if sequence < before])
    return all(sequence < before for sequence in found)


async def _delete_originals(resources: Resources, asked: dict[str, _Asked]) -> None:
    """An upload is deleted once it is read, unless the request that brought it was cut short."""
    for time, user, kind, digest in await resources.documents.listing():
        if kind.startswith(ORIGINALS):
            unwanted = user in asked and part_for(kind.removeprefix(ORIGINALS)) in asked[user].parts
            if unwanted or clock.now() - time > ORIGINALS_LAST:
                await resources.documents.delete(user, kind, digest)


def _filters(quality: str, user: str | None = None) -> list[str]:
    """For the types of event that override that property."""
    return [
        event_filter(user=user, type_name=name)
        for name, kind in EVENT_TYPES.items()
        if getattr(kind, quality) is not getattr(Event, quality)
    ]


async def _events(log: EventLog, filters: list[str]) -> AsyncIterator[tuple[Record, Event]]:
    async for records in log.read(filters, 0, await log.last_sequence()):
        for record in records:
            with suppress(UnreadableEvent):
                yield record, record.event().data


async def _erase(log: EventLog, sequences: Collection[int]) -> None:
    for sequence in sequences:
        await log.erase(sequence)
