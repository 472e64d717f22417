"""Writes an archive into an empty log.

JetStream numbers the events anew, so each reference to a sequence is rewritten. Where an event
that others refer to is missing, a stand-in takes its number and is then deleted.
"""

import asyncio
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

import asyncpg
import nats.js.errors

from crosspoll_cli.loading.archive import Archive, body_of, references
from crosspoll_cli.loading.erased import set_aside, still_erased
from crosspoll_common import clock, documents, operations, requests
from crosspoll_common.config import Config
from crosspoll_common.deliveries import CURSORS, DELIVERY
from crosspoll_common.errors import Problem
from crosspoll_common.log import EVENTS, EventLog
from crosspoll_common.resources import Resources, connect
from crosspoll_common.service import SERVICES
from crosspoll_common.tombstone_file import Tombstone
from crosspoll_events.accounts import SettingsChanged, UserAdded, UserErased
from crosspoll_events.envelope import encode, new_input
from crosspoll_events.runtime import RetentionApplied
from crosspoll_events.subjects import PARTITIONS, SYSTEM_USER, event_filter, event_subject

IN_FLIGHT = 200
OWNER = "owner"
_STREAMS = (EVENTS, DELIVERY, f"KV_{CURSORS}", documents.STREAM)
_STAND_IN = event_subject(SYSTEM_USER, "missing")
# All that a stack logs by merely having been started.
_UNUSED = {
    (OWNER, UserAdded.name),
    (OWNER, SettingsChanged.name),
    (SYSTEM_USER, RetentionApplied.name),
}


async def load(
    archive: Archive,
    config: Config,
    tombstones: list[Tombstone],
    *,
    replace: bool,
    on_emptied: Callable[[], None],
    advance: Callable[[int], None],
) -> list[Tombstone]:
    """Returns the new log's tombstones: those given, the archive's, and the old log's."""
    async with connect(config) as resources:
        await _refuse_if_running(resources)
        if not (
            replace or await resources.log.is_being_loaded() or await _is_unused(resources.log)
        ):
            raise Problem(
                "This stack's log is not empty. Set CROSSPOLL_DATA to a new folder, "
                "or add --replace to discard all that this one holds."
            )
        if archive.largest_event > resources.log.max_event_bytes:
            raise Problem("An event is too large for this NATS. Set max_payload: 8MB on it.")
        tombstones = await set_aside(resources, [*tombstones, *archive.tombstones])
        archive.leave_out(erased := still_erased(tombstones, archive.accounts))
        await resources.log.set_being_loaded(True)  # From here on, no service will start.
        await _empty(resources)
        on_emptied()
    async with connect(config) as resources:
        # Tombstones go first, so that a namesake's `user_added` comes after and lifts them.
        log, before_all = resources.log, range(-len(tombstones), 0)
        places = sorted({*before_all, *archive.sequences, *archive.mentioned})
        await _publish(log, _renumbered(archive, tombstones, places), advance)
        while stand_in := await log.next(_STAND_IN, 0):
            await log.erase(stand_in.sequence)
        for user, kind, content in archive.documents():
            await resources.documents.put(user, kind, content)
        for service in SERVICES:
            # An export says nothing of what was decided, so all of it is taken to be history.
            marks = dict.fromkeys(range(PARTITIONS), places[-1])
            marks = archive.header.marks.get(service, {}) if archive.header else marks
            await log.raise_marks(service, {p: bisect_right(places, at) for p, at in marks.items()})
        if OWNER in erased:
            afresh = UserAdded(operator=True)
            await log.append(new_input(afresh, user=OWNER, time=clock.now(), source="gateway"))
        await log.set_loaded_at(clock.now())
        await log.set_being_loaded(False)
    return tombstones


def _renumbered(
    archive: Archive, tombstones: list[Tombstone], places: list[int]
) -> Iterator[tuple[str, bytes]]:
    yield from ((event_subject(each.user, each.type), encode(each)) for each in tombstones)
    written = len(tombstones)
    for event in archive.events():
        place = bisect_right(places, event.pop("sequence"))
        yield from [(_STAND_IN, b"")] * (place - written - 1)
        written = place
        for holder in references(event):
            holder["sequence"] = bisect_right(places, holder["sequence"])
        yield event_subject(event["user"], event["type"]), body_of(event)
    yield from [(_STAND_IN, b"")] * (len(places) - written)


async def _publish(
    log: EventLog, messages: Iterator[tuple[str, bytes]], advance: Callable[[int], None]
) -> None:
    last = 0
    while some := list(islice(messages, IN_FLIGHT)):
        sending = (log.jetstream.publish(subject, body, timeout=60) for subject, body in some)
        numbers = [ack.seq for ack in await asyncio.gather(*sending)]
        if numbers != list(range(last + 1, last + len(some) + 1)):
            raise Problem("Something else is writing to the log. Stop it, and run this again.")
        last = numbers[-1]
        advance(sum(subject != _STAND_IN for subject, _ in some))


async def _refuse_if_running(resources: Resources) -> None:
    for service in SERVICES:
        if await requests.is_answered(resources.log.nats, operations.subject(service, "ping")):
            raise Problem(f"The {service} service is running. Stop every service first.")


async def _is_unused(log: EventLog) -> bool:
    async for records in log.read([event_filter()], 0, await log.last_sequence()):
        if any((r.user, r.type) not in _UNUSED and r.type != UserErased.name for r in records):
            return False
    return True


async def _empty(resources: Resources) -> None:
    with suppress(asyncpg.InvalidCatalogNameError):
        for service in SERVICES:
            await resources.postgres.execute(f"DROP SCHEMA IF EXISTS {service} CASCADE")
    for service in SERVICES:
        await resources.log.clear_marks(service)
    for stream in _STREAMS:
        with suppress(nats.js.errors.NotFoundError):
            await resources.log.jetstream.delete_stream(stream)
