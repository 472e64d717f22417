"""Erases from the log what a person deleted: a case or a document, or what was replaced or evicted.

The event that asks for it goes last. So after a crash, it shows that there is more to do.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple

import nats.errors
import structlog
from nats.aio.msg import Msg

from crosspoll_common import clock
from crosspoll_common.database import exclusively
from crosspoll_common.failures import describe
from crosspoll_common.log import EventLog
from crosspoll_common.resources import Resources
from crosspoll_common.tombstones import Erased
from crosspoll_events.knowledge import ORIGINALS, DocumentsEvicted, EditionDiscarded, part_for
from crosspoll_events.preferences import CorrectionsDropped
from crosspoll_events.runtime import HistoryExpired
from crosspoll_gateway.inbox import submit
from crosspoll_gateway.parts import Index, Parts, events, filters
from crosspoll_gateway.retention import LOCK, await_snapshots

logger = structlog.get_logger()

SETTLE_SECONDS = 3
"""For more deletions to join in, and for work that was stopped to log what it had in hand."""
LONGEST_PAUSE_SECONDS = 600
ORIGINALS_LAST = timedelta(days=1)
CAN_WAIT = (DocumentsEvicted, EditionDiscarded)
"""Nobody asked for these, and they keep coming while pages are gathered."""
BYTES_A_SECOND_OF_REST = 250_000
"""A person's first sweep reads all that they could delete. The more, the longer those then wait."""
ONLY_EARLIER = (CorrectionsDropped,)
"""What these name may be reported anew, and then stays."""
SWEEP_ANYWAY_SECONDS = 3_600


class Swept(NamedTuple):
    finished: bool
    bytes_read: int = 0


@dataclass
class _Asked:
    parts: set[str] = field(default_factory=set)
    earlier: dict[str, int] = field(default_factory=dict)
    """Parts that go only as far as a sequence."""
    sequences: list[int] = field(default_factory=list)


async def sweep_for_ever(resources: Resources) -> None:
    index, pause = Index(), SETTLE_SECONDS
    async with (
        _bell(resources.log, filters("deletes")) as asked,
        _bell(resources.log, filters("deletes", but=CAN_WAIT)) as urgent,
    ):
        while True:
            asked.clear()
            urgent.clear()
            try:
                finished, bytes_read = await _sweep(resources, index)
            except Exception as error:  # A backup is running, or a server is down.
                logger.info("deletion put off", why=describe(error))
                finished, bytes_read = False, 0
            await _wait(urgent, min(bytes_read // BYTES_A_SECOND_OF_REST, LONGEST_PAUSE_SECONDS))
            if finished:
                await _wait(asked, SWEEP_ANYWAY_SECONDS)
            pause = SETTLE_SECONDS if finished else min(pause * 2, LONGEST_PAUSE_SECONDS)
            await asyncio.sleep(pause)


async def sweep(resources: Resources) -> bool:
    """Returns whether it erased all that had been asked for when it began."""
    return (await _sweep(resources, Index())).finished


async def _sweep(resources: Resources, index: Index) -> Swept:
    log = resources.log
    # Before the lock, which would refuse a backup for nothing at each start.
    if not any([await log.last(subject) for subject in filters("deletes")]):
        await _delete_originals(resources, {})
        return Swept(finished=True)
    async with exclusively(resources.postgres, LOCK):
        asked = await _requests(log)
        await _delete_originals(resources, asked)
        # What a service remembers may rest on those events, so it must save its state first.
        saving = {}
        for user in asked:
            with suppress(Erased):
                saving[user] = await submit(resources, user, HistoryExpired())
        saved, superseded = await await_snapshots(log, saving) if saving else ([], {})
        done = bytes_read = 0
        for user in saved:
            whole, read = await _erase_parts(log, index.of(user), asked[user], before=saving[user])
            await _erase(log, superseded.get(user, ()))
            await _erase(log, asked[user].sequences if whole else ())
            done, bytes_read = done + whole, bytes_read + read
    return Swept(done == len(asked), bytes_read)


async def _requests(log: EventLog) -> dict[str, _Asked]:
    asked: dict[str, _Asked] = defaultdict(_Asked)
    async for record, data in events(log, filters("deletes"), 0, await log.last_sequence()):
        if isinstance(data, ONLY_EARLIER):
            asked[record.user].earlier |= dict.fromkeys(data.deletes, record.sequence)
        else:
            asked[record.user].parts.update(data.deletes)
        asked[record.user].sequences.append(record.sequence)
    return asked


@asynccontextmanager
async def _bell(log: EventLog, subjects: list[str]) -> AsyncIterator[asyncio.Event]:
    """Set when such an event is published. Unlike a consumer, it has the server search nothing."""
    bell = asyncio.Event()

    async def ring(_: Msg) -> None:
        bell.set()

    subscriptions = [await log.nats.subscribe(subject, cb=ring) for subject in subjects]
    try:
        yield bell
    finally:
        for subscription in subscriptions:
            with suppress(nats.errors.Error):
                await subscription.unsubscribe()


async def _wait(bell: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await bell.wait()


async def _erase_parts(log: EventLog, parts: Parts, asked: _Asked, before: int) -> Swept:
    """Any event that came after the snapshots must wait for new ones."""
    bytes_read = await parts.catch_up(log)
    for part, bound in (asked.earlier | dict.fromkeys(asked.parts, before)).items():
        await parts.erase(log, part, bound)
    return Swept(asked.parts.isdisjoint(parts.sequences), bytes_read)


async def _delete_originals(resources: Resources, asked: dict[str, _Asked]) -> None:
    """An upload is deleted once it is read, unless the request that brought it was cut short."""
    for time, user, kind, digest in await resources.documents.listing():
        if kind.startswith(ORIGINALS):
            unwanted = user in asked and part_for(kind.removeprefix(ORIGINALS)) in asked[user].parts
            if unwanted or clock.now() - time > ORIGINALS_LAST:
                await resources.documents.delete(user, kind, digest)


async def _erase(log: EventLog, sequences: Collection[int]) -> None:
    for sequence in sequences:
        await log.erase(sequence)
