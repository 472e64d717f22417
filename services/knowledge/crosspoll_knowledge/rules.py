"""Which offers are waiting to be read, and which editions are to go. Documents are only rows."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import Field

from crosspoll_common.rules import Job, Rules, State
from crosspoll_events.envelope import Envelope, Event, Origin
from crosspoll_events.knowledge import (
    DocumentFoundUnchanged,
    DocumentIndexed,
    DocumentOffered,
    DocumentRefused,
    DocumentRemoved,
    EditionDiscarded,
    NoteKept,
    OfEdition,
    PassagesEmbedded,
    PassagesRead,
)
from crosspoll_events.model import Model
from crosspoll_knowledge import trust
from crosspoll_knowledge.projection import DOCUMENTS, PASSAGES, project
from crosspoll_knowledge.trust import Records

REMEMBERED_DISCARDS = 128
"""A worker that is stopped may yet log what it had in hand, but only in the next moments."""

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
    trust: Records = Field(default_factory=Records)


def evolve(state: KnowledgeState, event: Envelope) -> None:
    data, state.settled = event.data, ""
    if isinstance(data, DocumentOffered):
        state.waiting[data.edition] = Waiting(offer=data, origin=event.origin)
    elif isinstance(data, Result) and state.waiting.pop(data.edition, None):
        state.settled = data.edition
    elif isinstance(data, DocumentRemoved | EditionDiscarded):
        state.waiting.pop(data.edition, None)
        state.discarded = [*state.discarded, data.edition][-REMEMBERED_DISCARDS:]
    trust.evolve(state.trust, event)


def decide(state: KnowledgeState, event: Envelope, now: datetime) -> list[Event]:
    discards = [EditionDiscarded(edition=edition) for edition in _unwanted(state, event.data)]
    return [*discards, *trust.decide(state.trust, event)]


def _unwanted(state: KnowledgeState, data: Event) -> Iterator[str]:
    match data:
        case DocumentOffered():
            for edition, waiting in state.waiting.items():
                if waiting.offer.document_id == data.document_id and edition != data.edition:
                    yield edition
        case OfEdition(edition=edition) if edition in state.discarded:
            yield edition
        case DocumentIndexed(replaces=replaced) if state.settled and replaced:
            yield replaced
        case DocumentFoundUnchanged() | DocumentRefused() if state.settled:
            yield state.settled


def jobs(state: KnowledgeState) -> list[Job]:
    return [Job(edition, each.origin, each.offer) for edition, each in state.waiting.items()]


RULES = Rules(
    name="knowledge",
    state=KnowledgeState,
    consumes={
        DocumentFoundUnchanged,
        DocumentIndexed,
        DocumentOffered,
        DocumentRefused,
        DocumentRemoved,
        NoteKept,
        PassagesEmbedded,
        PassagesRead,
        *trust.CONSUMES,
    },
    emits={EditionDiscarded, *trust.EMITS},
    evolve=evolve,
    decide=decide,
    tables=(DOCUMENTS, PASSAGES, trust.SITES),
    project=project,
    forget=lambda state, expired: trust.forget(state.trust, expired),
    jobs=jobs,
)
