"""Keeps what was learned within its limit, and runs the task `cleanup`.

The state holds one running total. Which documents are to go is a job's to find, in turns.
"""

from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel

from crosspoll_common.rules import Job
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.cases import EvidenceGathered
from crosspoll_events.envelope import Envelope, Event, Origin
from crosspoll_events.knowledge import (
    DocumentIndexed,
    DocumentsEvicted,
    DocumentsUsed,
    EvictionsChosen,
)
from crosspoll_events.learning import PASSED_OVER, TOO_LATE, LearningEnded, LearningStarted
from crosspoll_events.model import Model
from crosspoll_events.settings import LearningSettings

MEGABYTE = 1_000_000
FULL = 0.97
"""Eviction starts at this share of the limit, so that what is added meanwhile still fits."""
ROOMY = 0.9
"""It goes down to this share, because erasing many from the log takes one reading, as one does."""

CONSUMES: set[type[Event]] = {EvictionsChosen, EvidenceGathered, LearningStarted}
EMITS: set[type[Event]] = {DocumentsEvicted, DocumentsUsed, LearningEnded}


class Turn(Model):
    origin: Origin
    counted: int
    """The running total when it began."""
    down_to: int | None = None
    """In bytes, if room is to be made."""
    cleaning: bool = False
    """What has expired is to go too."""


class Cleanup(BaseModel):
    run_id: str
    expired: int = 0
    unused: int = 0


class Room(BaseModel):
    limit_mb: float = LearningSettings().store_mb
    counted: int = 0
    """Never less than the footprint of what is held: only a turn takes off what has gone."""
    cleanup: Cleanup | None = None
    turn: Turn | None = None
    turn_ended: bool = False
    """With the last event. The first result wins."""

    @property
    def is_full(self) -> bool:
        return self.counted > FULL * self.limit_mb * MEGABYTE


def evolve(room: Room, event: Envelope) -> None:
    room.turn_ended, turn = False, room.turn
    match data := event.data:
        case DocumentIndexed():
            room.counted += data.footprint
        case SettingsChanged() if data.settings.learning.store_mb != room.limit_mb:
            room.limit_mb = data.settings.learning.store_mb
            room.turn = _turn(room, event) if room.cleanup else None
        case LearningStarted(task="cleanup"):
            room.cleanup = Cleanup(run_id=data.run_id)
            room.turn = _turn(room, event)
        case LearningEnded():
            room.cleanup = room.turn = None
        case EvictionsChosen() if turn and data.turn_id == turn.origin.id:
            _end_turn(room, turn, data)
            if data.more:
                room.turn = _turn(room, event, making_room=turn.down_to is not None)
    if room.is_full and not room.turn:
        room.turn = _turn(room, event)


def decide(room: Room, event: Envelope, now: datetime) -> Iterator[Event]:
    match data := event.data:
        case EvidenceGathered():
            if used := {e.document_id for e in data.evidence if e.document_id and not e.is_own}:
                yield DocumentsUsed(document_ids=tuple(sorted(used)))
        case LearningStarted(task="cleanup") if now - event.time > TOO_LATE:
            yield LearningEnded(run_id=data.run_id, task="cleanup", note=PASSED_OVER)
        case EvictionsChosen() if room.turn_ended:
            if editions := (*data.expired, *data.unused):
                yield DocumentsEvicted(editions=editions)
            if room.cleanup and (data.problem or not room.turn):
                yield _ending(room, room.cleanup, data.problem)


def jobs(room: Room) -> Iterator[Job]:
    if turn := room.turn:
        yield Job(f"room:{turn.origin.id}", turn.origin, turn)


def _turn(room: Room, event: Envelope, *, making_room: bool = False) -> Turn:
    return Turn(
        origin=event.origin,
        counted=room.counted,
        down_to=int(ROOMY * room.limit_mb * MEGABYTE) if making_room or room.is_full else None,
        cleaning=room.cleanup is not None,
    )


def _end_turn(room: Room, turn: Turn, chosen: EvictionsChosen) -> None:
    room.turn, room.turn_ended = None, True
    if not chosen.problem:
        added_meanwhile = room.counted - turn.counted
        room.counted = chosen.footprint + added_meanwhile
    if room.cleanup:
        room.cleanup.expired += len(chosen.expired)
        room.cleanup.unused += len(chosen.unused)


def _ending(room: Room, cleanup: Cleanup, problem: str) -> LearningEnded:
    reasons = {"long out of date": cleanup.expired, "least recently used": cleanup.unused}
    changes = tuple(
        f"Removed {count:,} {'summary' if count == 1 else 'summaries'}, {reason}."
        for reason, count in reasons.items()
        if count
    )
    note = f"What was gathered takes {room.counted / MEGABYTE:,.2f} of {room.limit_mb:,g} MB."
    return LearningEnded(
        run_id=cleanup.run_id,
        task="cleanup",
        changes=changes,
        note="" if problem else note,
        problem=problem,
    )
