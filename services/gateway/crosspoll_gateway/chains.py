"""What caused an event and what it caused, told without anything that a person said or was told."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from typing import NamedTuple
from uuid import UUID

from pydantic import AwareDatetime, ValidationError

from crosspoll_client.operating import Chain, ChainEvent
from crosspoll_common.errors import Problem
from crosspoll_common.log import EventLog
from crosspoll_common.records import Record
from crosspoll_common.resources import Resources
from crosspoll_events.envelope import Cause, UnreadableEvent
from crosspoll_events.model import Model
from crosspoll_events.runtime import EventParked, ParkedEventRetried, ParkedEventSkipped
from crosspoll_events.subjects import SYSTEM_USER, event_filter
from crosspoll_events.verdicts import PredictionHeld, PredictionSuppressed

MOST_EVENTS = 300
SEARCHED_WITHOUT_A_USER = 200_000
"""The log has no index of ids, so only so many of its latest events are looked through."""
_SEARCHED_AT_ONCE = 10_000
_PARKING = {kind.name for kind in (EventParked, ParkedEventRetried, ParkedEventSkipped)}
_STOPPING = {kind.name for kind in (PredictionHeld, PredictionSuppressed)}


class _Heading(Model):
    """All of an envelope but its data, which may be personal, or the reason that it was parked."""

    id: str
    time: AwareDatetime
    source: str
    correlation_id: str
    cause: Cause | None = None


class _Link(NamedTuple):
    record: Record
    heading: _Heading | None


async def chain_of(resources: Resources, name: str, user: str | None) -> Chain | None:
    """`name` is an event's sequence, or the id of an event, a chain or a card."""
    log, name = resources.log, name.strip().lower()
    if name.isascii() and name.isdigit():
        record = await log.at(int(name)) if 0 < int(name) < 2**63 else None
    else:
        record = await _find(log, *await _through_card(resources, _as_id(name), user))
    return await _around(log, _link(record)) if record else None


def _as_id(name: str) -> str:
    try:
        return str(UUID(name))
    except ValueError:
        raise Problem(
            "Give an event's number, or the whole id of an event, a chain or a card."
        ) from None


async def _through_card(
    resources: Resources, name: str, user: str | None
) -> tuple[str, str | None]:
    card = await resources.postgres.fetchrow(
        "SELECT event_id, user_id FROM router.cards_v1 WHERE id = $1", name
    )
    return (card["event_id"], card["user_id"]) if card else (name, user)


async def _find(log: EventLog, name: str, user: str | None) -> Record | None:
    """The event of that id or, if the head of that chain has expired, one that is left of it."""
    end = await log.last_sequence()
    starts = range(end, max(0, end - SEARCHED_WITHOUT_A_USER), -_SEARCHED_AT_ONCE)
    spans = [(0, end)] if user else [(max(0, last - _SEARCHED_AT_ONCE), last) for last in starts]
    of_the_chain = None
    for after, through in spans:
        async with aclosing(_mentioning(log, name, user, after, through)) as links:
            async for record, heading in links:
                if heading and heading.id == name:
                    return record
                if heading and heading.correlation_id == name and record.user != SYSTEM_USER:
                    of_the_chain = record
    return of_the_chain


async def _around(log: EventLog, focus: _Link) -> Chain:
    user, end = focus.record.user, await log.last_sequence()
    links, correlation = [focus], focus.heading and focus.heading.correlation_id
    if correlation:
        links += await _correlated(log, correlation, user, 0, end)
        # The deployment's ledger answers a person's request for money, within their chain.
        sequences = [link.record.sequence for link in links]
        links += await _correlated(log, correlation, SYSTEM_USER, min(sequences), max(sequences))
    by_id = {link.heading.id: link.record.sequence for link in links if link.heading}
    events = {link.record.sequence: _shown(link, by_id) for link in links}
    # A parking begins a chain of its own, since the event may be one that cannot be read.
    parkings = [event_filter(user=user, type_name=name) for name in _PARKING]
    async for records in log.read(parkings, min(events), end):
        for parking in (_shown(_link(record), by_id) for record in records):
            if parking.cause in events:
                events[parking.sequence] = parking
    nearest = sorted(events, key=lambda sequence: abs(sequence - focus.record.sequence))
    return Chain(
        correlation_id=correlation or None,
        focus=focus.record.sequence,
        events=tuple(events[sequence] for sequence in sorted(nearest[:MOST_EVENTS])),
        left_out=len(nearest[MOST_EVENTS:]),
    )


async def _correlated(
    log: EventLog, correlation: str, user: str, after: int, through: int
) -> list[_Link]:
    return [
        link
        async for link in _mentioning(log, correlation, user, after, through)
        if link.heading and link.heading.correlation_id == correlation
    ]


async def _mentioning(
    log: EventLog, name: str, user: str | None, after: int, through: int
) -> AsyncGenerator[_Link, None]:
    """Looking at the bytes first spares the parsing of nearly all."""
    wanted = name.encode()
    async for records in log.read([event_filter(user=user)], after, through):
        for record in records:
            if wanted in record.body:
                yield _link(record)


def _link(record: Record) -> _Link:
    try:
        return _Link(record, _Heading.model_validate_json(record.body))
    except ValidationError:
        return _Link(record, None)


def _shown(link: _Link, sequences: Mapping[str, int]) -> ChainEvent:
    record, heading = link
    cause = sequences.get(heading.cause.id) if heading and heading.cause else None
    note = ""
    with suppress(UnreadableEvent):
        match record.event().data if record.type in _PARKING | _STOPPING else None:
            case EventParked(sequence=cause, error=note):
                pass
            case ParkedEventRetried() | ParkedEventSkipped() as release:
                cause, note = release.sequence, f"in {release.service}"
            case PredictionHeld() | PredictionSuppressed() as verdict:
                note = f"by the rail {verdict.reason}"
    return ChainEvent(
        sequence=record.sequence,
        user=record.user,
        type=record.type,
        id=heading.id if heading else None,
        time=heading.time if heading else None,
        source=heading.source if heading else None,
        cause=cause,
        note=note,
    )
