"""Which offers are waiting to be read, and which editions are to go. Documents are only rows."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import Field

from crosspoll_common.rules import Job, Rules, State
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.envelope import Envelope, Event, Origin
from crosspoll_events.knowledge import (
    DocumentConfirmed,
    DocumentFoundUnchanged,
    DocumentIndexed,
    DocumentOffered,
    DocumentRefused,
    DocumentRemoved,
    DocumentsEvicted,
    EditionDiscarded,
    NoteKept,
    OfEdition,
    PassagesEmbedded,
    PassagesRead,
)
from crosspoll_events.model import Model
from crosspoll_knowledge import room, trust
from crosspoll_knowledge.projection import TABLES, project
from crosspoll_knowledge.room import Room
from crosspoll_knowledge.trust import Records

REMEMBERED_DISCARDS = 128
"""A worker that is stopped may yet log what it had in hand, but only in the next moments."""
SUMMARIES_AT_ONCE = 2
"""So that neither the person's own files nor an eviction waits behind a whole run's."""

Result = DocumentIndexed | DocumentFoundUnchanged | DocumentRefused


class Waiting(Model):
    offer: DocumentOffered
    origin: Origin


class KnowledgeState(State):
    waiting: dict[str, Waiting] = Field(default_factory=dict)
    """By edition."""
    discarded: list[str] = Field(default_factory=list)
    """The latest editions to go."""
    settled: str = ""
    """The edition whose offer the last event ended. The first result wins."""
    room: Room = Field(default_factory=Room)
    trust: Records = Field(default_factory=Records)


def evolve(state: KnowledgeState, event: Envelope) -> None:
    data, state.settled = event.data, ""
    if isinstance(data, DocumentOffered):
        state.waiting[data.edition] = Waiting(offer=data, origin=event.origin)
    elif isinstance(data, Result) and data.edition in state.waiting:
        del state.waiting[data.edition]
        state.settled = data.edition
    elif isinstance(data, DocumentRemoved | EditionDiscarded):
        state.waiting.pop(data.edition, None)
        state.discarded = [*state.discarded, data.edition][-REMEMBERED_DISCARDS:]
    room.evolve(state.room, event)
    trust.evolve(state.trust, event)


def decide(state: KnowledgeState, event: Envelope, now: datetime) -> list[Event]:
    discards = [EditionDiscarded(edition=edition) for edition in _unwanted(state, event.data)]
    return [*discards, *room.decide(state.room, event, now), *trust.decide(state.trust, event)]


def _unwanted(state: KnowledgeState, data: Event) -> Iterator[str]:
    edition = data.edition if isinstance(data, OfEdition) else None
    match data:
        case DocumentOffered():
            earlier = [
                each.offer
                for each in state.waiting.values()
                if each.offer.document_id == data.document_id and each.offer.edition != data.edition
            ]
            gives_way = data.summary and not all(offer.summary for offer in earlier)
            yield from (offer.edition for offer in ([data] if gives_way else earlier))
        case OfEdition() if edition and edition in state.discarded:
            yield edition
        case DocumentIndexed(replaces=replaced) if state.settled and replaced:
            yield replaced
        case DocumentFoundUnchanged() | DocumentRefused() if state.settled:
            yield state.settled


def jobs(state: KnowledgeState) -> list[Job]:
    own = [each for each in state.waiting.values() if not each.offer.summary]
    learned = [each for each in state.waiting.values() if each.offer.summary]
    reading = (*own, *learned[:SUMMARIES_AT_ONCE])
    return [*room.jobs(state.room), *(Job(e.offer.edition, e.origin, e.offer) for e in reading)]


RULES = Rules(
    name="knowledge",
    state=KnowledgeState,
    consumes={
        DocumentConfirmed,
        DocumentFoundUnchanged,
        DocumentIndexed,
        DocumentOffered,
        DocumentRefused,
        DocumentRemoved,
        DocumentsEvicted,
        NoteKept,
        PassagesEmbedded,
        PassagesRead,
        SettingsChanged,
        *room.CONSUMES,
        *trust.CONSUMES,
    },
    emits={EditionDiscarded, *room.EMITS, *trust.EMITS},
    evolve=evolve,
    decide=decide,
    tables=TABLES,
    project=project,
    forget=lambda state, expired: trust.forget(state.trust, expired),
    jobs=jobs,
)
