"""What is followed, when each had its turn, and which pages have been met."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.cases import CaseDeleted, CaseOpened, EvidenceGathered
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.ingestion import (
    IngestionFinished,
    InterestAdded,
    InterestRemoved,
    PageMissed,
    PageSeen,
)
from crosspoll_events.markets import TickerUnwatched, TickerWatched

INTERESTS = Table(
    "interests",
    ("kind", "origin", "label", "title", "sealed_location", "on_private_network", "local_only"),
    Retention.FOREVER,
)
REMOVED = Table("removed_interests", (), Retention.FOREVER)
QUESTIONS = Table("public_questions", ("query",), Retention.FEEDBACK)
TURNS = Table("interest_turns", ("problem",), Retention.PREDICTIONS)
SEEN = Table("seen_pages", ("sketch", "wording"), Retention.PATTERNS)
MISSED = Table("missed_pages", (), Retention.PATTERNS)
TABLES = (INTERESTS, REMOVED, QUESTIONS, TURNS, SEEN, MISSED)


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case InterestAdded():
            values = data.model_dump(by_alias=False, exclude={"interest_id"})
            yield INTERESTS.put(data.interest_id, origin="chosen", **values)
            yield TURNS.delete(data.interest_id)
        case InterestRemoved():
            yield INTERESTS.delete(data.interest_id)
            yield REMOVED.put(data.interest_id)
        case TickerWatched(ticker=ticker):
            yield INTERESTS.put(ticker, kind="topic", origin="watchlist", label=f"{ticker} stock")
        case TickerUnwatched():
            yield INTERESTS.delete(data.ticker)
        case CaseOpened() if _may_become_a_topic(data):
            yield QUESTIONS.put(data.case_id)
        case EvidenceGathered() if data.queries:  # Any after the first are a model's.
            yield QUESTIONS.patch(data.case_id, query=data.queries[0])
        case CaseDeleted():
            yield QUESTIONS.delete(data.case_id)
        case IngestionFinished():
            yield from (TURNS.put(turn.interest_id, problem=turn.problem) for turn in data.turns)
        case PageSeen():
            yield SEEN.put(data.document_id, sketch=data.sketch, wording=data.wording or None)
            yield MISSED.delete(data.document_id)
        case PageMissed():
            yield MISSED.put(data.document_id)


def _may_become_a_topic(opened: CaseOpened) -> bool:
    """A question about a day that has passed has no news to follow."""
    return not (opened.brief or opened.inquiry.private or opened.inquiry.as_of)
