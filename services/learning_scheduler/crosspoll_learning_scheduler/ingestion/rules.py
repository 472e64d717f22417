"""Which addresses wait to be tried, and which run is open. What is followed is only rows."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel, Field

from crosspoll_common.rules import Job
from crosspoll_events.cases import CaseDeleted, CaseOpened, EvidenceGathered
from crosspoll_events.envelope import Envelope, Event, Origin, Retention
from crosspoll_events.ingestion import (
    IngestionFinished,
    InterestAdded,
    InterestKind,
    InterestOffered,
    InterestRefused,
    InterestRemoved,
    PageMissed,
    PageSeen,
)
from crosspoll_events.interests import searches_allowed
from crosspoll_events.learning import LearningEnded, LearningStarted
from crosspoll_events.markets import TickerUnwatched, TickerWatched
from crosspoll_events.model import Model
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.settings import Settings

CONSUMES: set[type[Event]] = {
    CaseDeleted,
    CaseOpened,
    EvidenceGathered,
    IngestionFinished,
    InterestAdded,
    InterestOffered,
    InterestRefused,
    InterestRemoved,
    PageMissed,
    PageSeen,
    TickerUnwatched,
    TickerWatched,
}
EMITS: set[type[Event]] = {LearningEnded}


class Run(Model):
    id: str
    origin: Origin
    since: datetime


class IngestionWork(Model):
    pass


class Gathering(IngestionWork):
    run: Run
    settings: Settings


class Trying(IngestionWork):
    offer: InterestOffered
    origin: Origin


class Ingestion(BaseModel):
    run: Run | None = None
    offered: dict[str, Trying] = Field(default_factory=dict)
    chosen: dict[str, InterestKind] = Field(default_factory=dict)
    """Both by interest."""
    tickers: list[str] = Field(default_factory=list)
    searched_at: datetime | None = None
    """When a question last went outside."""
    has_gathered: bool = False


def evolve(state: Ingestion, event: Envelope) -> None:
    match data := event.data:
        case InterestOffered():
            state.offered[data.interest_id] = Trying(offer=data, origin=event.origin)
        case InterestAdded():
            state.offered.pop(data.interest_id, None)
            state.chosen[data.interest_id] = data.kind
        case InterestRefused():
            state.offered.pop(data.interest_id, None)
        case InterestRemoved():
            state.offered.pop(data.interest_id, None)
            state.chosen.pop(data.interest_id, None)
        case TickerWatched():
            state.tickers = sorted({*state.tickers, data.ticker})
        case TickerUnwatched():
            state.tickers = sorted({*state.tickers} - {data.ticker})
        case EvidenceGathered() if data.queries:
            state.searched_at = event.time
        case PageSeen():
            state.has_gathered = True
        case LearningStarted(task="ingestion"):
            state.run = Run(id=data.run_id, origin=event.origin, since=event.time)
        case LearningEnded() if state.run and state.run.id == data.run_id:
            state.run = None


def decide(state: Ingestion, settings: Settings, event: Envelope, now: datetime) -> Iterator[Event]:
    data = event.data
    if isinstance(data, IngestionFinished) and state.run and state.run.id == data.run_id:
        yield LearningEnded(
            run_id=data.run_id,
            task="ingestion",
            changes=data.changes,
            note=data.note,
            problem=data.problem,
        )


def jobs(state: Ingestion, settings: Settings) -> Iterator[Job]:
    for trying in state.offered.values():
        yield Job(f"interest/{trying.origin.id}", trying.origin, trying)
    if run := state.run:
        yield Job(f"ingestion/{run.id}", run.origin, Gathering(run=run, settings=settings))


def forget(state: Ingestion, expired: HistoryExpired) -> None:
    if state.searched_at and expired.covers(Retention.FEEDBACK, state.searched_at):
        state.searched_at = None


def has_work(state: Ingestion, settings: Settings) -> bool:
    """Whether a run might find anything to read."""
    learning, kinds = settings.learning, set(state.chosen.values())
    has_topics = (
        "topic" in kinds
        or (learning.from_watchlist and state.tickers)
        or (learning.from_cases and state.searched_at)
    )
    has_pages = state.has_gathered or kinds - {"topic"}
    return bool(has_pages or (has_topics and searches_allowed(settings)))
