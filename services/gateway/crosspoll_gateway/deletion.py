"""Erases from the log what a person deleted: a case or a document, or what was replaced or evicted.

The event that asks for it goes last. So after a crash, it shows that there is more to do.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Set
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple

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
from crosspoll_events.knowledge import ORIGINALS, DocumentsEvicted, EditionDiscarded, part_for
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.subjects import event_filter
from crosspoll_gateway.inbox import submit
from crosspoll_gateway.retention import LOCK, await_snapshots

logger = structlog.get_logger()

SETTLE_SECONDS = 3
"""For more deletions to join in, and for work that was stopped to log what it had in hand."""
LONGEST_PAUSE_SECONDS = 600
ORIGINALS_LAST = timedelta(days=1)
CAN_WAIT = (DocumentsEvicted, EditionDiscarded)
"""Nobody asked for these, and they keep coming while pages are gathered."""
BYTES_A_SECOND_OF_REST = 250_000
"""A sweep reads all that a person could delete. The more that is, the longer those then wait."""


class Swept(NamedTuple):
    finished: bool
    bytes_read: int = 0


@dataclass
class _Asked:
    parts: set[str] = field(default_factory=set)
    sequences: list[int] = field(default_factory=list)


async def sweep_for_ever(resources: Resources) -> None:
    log, pause, rest = resources.log, SETTLE_SECONDS, 0
    while True:
        try:
            urgent = rest > 0 and await _await_any(log, _filters("deletes", but=CAN_WAIT), rest)
            if urgent or await _await_any(log, _filters("deletes"), 3_600):
                await asyncio.sleep(pause)
            finished, bytes_read = await _sweep(resources)
            rest = min(bytes_read // BYTES_A_SECOND_OF_REST, LONGEST_PAUSE_SECONDS)
        except Exception as error:  # A backup is running, or a server is down.
            logger.info("deletion put off", why=describe(error))
            await asyncio.sleep(pause)
            finished = False
        pause = SETTLE_SECONDS if finished else min(pause * 2, LONGEST_PAUSE_SECONDS)


async def sweep(resources: Resources) -> bool:
    """Returns whether it erased all that had been asked for when it began."""
    return (await _sweep(resources)).finished


async def _sweep(resources: Resources) -> Swept:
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
        done = bytes_read = 0
        for user in saved:
            whole, read = await _erase_parts(log, user, asked[user].parts, before=saving[user])
            await _erase(log, superseded.get(user, ()))
            await _erase(log, asked[user].sequences if whole else ())
            done, bytes_read = done + whole, bytes_read + read
    return Swept(done == len(asked), bytes_read)


async def _await_any(log: EventLog, filters: list[str], seconds: float) -> bool:
    """False if that long passes without such an event in the log."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds), log.follow(filters, 0) as reader:
            while not await reader.take():
                continue
            return True
    return False


async def _erase_parts(log: EventLog, user: str, parts: Set[str], before: int) -> Swept:
    """Any event that came after the snapshots must wait for new ones."""
    found, bytes_read = [], 0
    async for record, data in _events(log, _filters("part_of", user)):
        bytes_read += len(record.body)
        if data.part_of in parts:
            found.append(record.sequence)
    await _erase(log, [sequence for sequence in found if sequence < before])
    return Swept(all(sequence < before for sequence in found), bytes_read)


async def _delete_originals(resources: Resources, asked: dict[str, _Asked]) -> None:
    """An upload is deleted once it is read, unless the request that brought it was cut short."""
    for time, user, kind, digest in await resources.documents.listing():
        if kind.startswith(ORIGINALS):
            unwanted = user in asked and part_for(kind.removeprefix(ORIGINALS)) in asked[user].parts
            if unwanted or clock.now() - time > ORIGINALS_LAST:
                await resources.documents.delete(user, kind, digest)


def _filters(quality: str, user: str | None = None, but: Collection[type[Event]] = ()) -> list[str]:
    """For the types of event that override that property."""
    return [
        event_filter(user=user, type_name=name)
        for name, kind in EVENT_TYPES.items()
        if getattr(kind, quality) is not getattr(Event, quality) and kind not in but
    ]


async def _events(log: EventLog, filters: list[str]) -> AsyncIterator[tuple[Record, Event]]:
    async for records in log.read(filters, 0, await log.last_sequence()):
        for record in records:
            with suppress(UnreadableEvent):
                yield record, record.event().data


async def _erase(log: EventLog, sequences: Collection[int]) -> None:
    for sequence in sequences:
        await log.erase(sequence)
