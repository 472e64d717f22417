"""Turns a card's outcome, and how the person got there, into feedback."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from pydantic import BaseModel, Field

from crosspoll_common.rules import Rules, State
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.calibration import CalibrationRefitted, RefitJudged, RefitRequested
from crosspoll_events.cards import (
    BLAMELESS,
    CardClosed,
    CardQuestioned,
    CardSeen,
    CardSnoozed,
    CardWanted,
    DeliveryPublished,
    Outcome,
    RejectionReason,
)
from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.feedback import Evidence, FeedbackRecorded
from crosspoll_events.predictions import BRIEF, LAST_NOTE, PredictionsMade
from crosspoll_feedback import projection
from crosspoll_feedback.calibrating import Calibrator

# Longer than a card can live and then be answered late.
REMEMBERED_FOR = timedelta(days=9)
ANSWERED: tuple[Outcome, ...] = ("accepted", "rejected", "modified")


class Engagement(BaseModel):
    since: datetime
    delivered_at: datetime | None = None
    seen: bool = False
    questioned: bool = False
    snoozed: bool = False
    outcome: Outcome | None = None
    ignored: bool = False


class FeedbackState(State):
    cards: dict[str, Engagement] = Field(default_factory=dict)
    calibrator: Calibrator = Field(default_factory=Calibrator)


def evolve(state: FeedbackState, event: Envelope) -> None:
    def card(card_id: str) -> Engagement:
        if card_id not in state.cards:
            recent = {k: c for k, c in state.cards.items() if event.time - c.since < REMEMBERED_FOR}
            state.cards = recent | {card_id: Engagement(since=event.time)}
        return state.cards[card_id]

    state.calibrator.evolve(event)
    match data := event.data:
        case DeliveryPublished(interrupts=True):
            card(data.card_id).delivered_at = data.at
        case CardSeen():
            card(data.card_id).seen = True
        case CardQuestioned():
            card(data.card_id).questioned = True
        case CardSnoozed():
            card(data.card_id).snoozed = True
        case FeedbackRecorded():
            card(data.card_id).outcome = data.outcome
            card(data.card_id).ignored |= data.evidence == "ignored"


def decide(state: FeedbackState, event: Envelope, now: datetime) -> Iterator[Event]:
    match data := event.data:
        case CardClosed():
            card = state.cards.get(data.card_id) or Engagement(since=now)
            records = list(_on_closing(card, data, event.time))
            yield from records
            yield from state.calibrator.decide(records)
        case CardWanted(prediction=held_back):
            if not ((known := state.cards.get(held_back.id)) and known.outcome):
                yield FeedbackRecorded(
                    card_id=held_back.id,
                    prediction=held_back,
                    outcome="wanted",
                    evidence="wanted",
                    interaction_depth=2,
                )


def _on_closing(card: Engagement, closed: CardClosed, at: datetime) -> Iterator[FeedbackRecorded]:
    answered = closed.outcome in ANSWERED
    delivered_at = closed.delivered_at or card.delivered_at
    if card.outcome in (closed.outcome, *ANSWERED):
        return
    if not (answered or delivered_at):
        return
    seen = answered or card.seen or card.questioned or card.snoozed
    depth = sum([seen, card.questioned, card.snoozed, answered, closed.outcome == "modified"])
    waited_ms = None
    if answered and delivered_at:
        waited_ms = max((at - delivered_at) // timedelta(milliseconds=1), 0)
    # A rewording of a card that quotes a note is likely to quote it too.
    quotes_a_note = any(prediction.rule == LAST_NOTE for prediction in closed.predictions)
    for index, prediction in enumerate(closed.predictions):
        # Blame is taken to be for what the card led with, and must not mute the rest.
        reason = closed.reason if index == 0 or closed.reason in BLAMELESS else None
        shows = evidence(closed.outcome, reason, fact=prediction.certain, seen=seen)
        yield FeedbackRecorded(
            card_id=closed.card_id,
            prediction=prediction,
            outcome=closed.outcome,
            rejection_reason=reason,
            modification=None if quotes_a_note else closed.text,
            evidence="none" if prediction.rule == BRIEF else shows,  # It was asked for.
            was_ignored=card.ignored and not prediction.certain,
            response_time_ms=waited_ms,
            interaction_depth=depth,
            parts_to_come=len(closed.predictions) - index - 1,
        )


def evidence(
    outcome: Outcome, reason: RejectionReason | None, *, fact: bool, seen: bool
) -> Evidence:
    match outcome, reason:
        case "accepted" | "modified", _:
            return "wanted"
        case "rejected", "not_relevant" | "too_obvious" | "never_again":
            return "unwanted"
        case "rejected", None | "wrong_info" if not fact:
            return "unwanted"
        case "expired", _ if seen and not fact:
            return "ignored"
    return "none"


RULES = Rules(
    name="feedback",
    state=FeedbackState,
    consumes={
        CalibrationRefitted,
        CardClosed,
        CardQuestioned,
        CardSeen,
        CardSnoozed,
        CardWanted,
        DeliveryPublished,
        PredictionsMade,
        SettingsChanged,
    },
    emits={FeedbackRecorded, RefitJudged, RefitRequested},
    evolve=evolve,
    decide=decide,
    jobs=lambda state: state.calibrator.jobs(),
    tables=(projection.FEEDBACK, projection.REFITS),
    project=projection.project,
)
