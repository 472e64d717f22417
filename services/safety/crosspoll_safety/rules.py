"""Keeps the queue of predictions that wait for a verdict, and reviews it when that could change."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from crosspoll_common.rules import Rules, Timer
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.cards import (
    CardClosed,
    CardRaised,
    CardWithdrawn,
    DeliveryLapsed,
    DeliveryPublished,
    RedeliveryRequested,
)
from crosspoll_events.envelope import Envelope, Event, Retention
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.predictions import (
    PlanChanged,
    PredictionRevised,
    PredictionsMade,
    PredictionWithdrawn,
)
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.spending import (
    MONTH,
    BudgetNearlySpent,
    SpendRefused,
    SpendRequested,
    SpendReserved,
    SpendSettled,
)
from crosspoll_events.subjects import SYSTEM_USER
from crosspoll_events.twin import InferenceEnded
from crosspoll_events.verdicts import (
    CardApproved,
    PredictionHeld,
    PredictionSuppressed,
    ReviewScheduled,
    SafetyWoke,
    TopicMuted,
    TopicUnmuted,
)
from crosspoll_safety import projection
from crosspoll_safety.budgets import Budget, alerts, cap_on_one_job, judge, personal_budgets
from crosspoll_safety.chances import note_answer, note_suppression
from crosspoll_safety.gates import forgive, learn
from crosspoll_safety.limits import send_key
from crosspoll_safety.resemblance import add_embeddings
from crosspoll_safety.review import QUIET_HOURS, Review, suppressed
from crosspoll_safety.state import Mute, SafetyState, Waiting

# The predictions of the same frame follow a new plan or a revision, and must be ranked too.
AFTER_A_NEW_PLAN = timedelta(seconds=2)


def evolve(state: SafetyState, event: Envelope) -> None:
    match data := event.data:
        case SettingsChanged():
            if data.settings.delivery.quiet_hours != state.settings.delivery.quiet_hours:
                for waiting in state.waiting.values():
                    waiting.slept = False
            state.settings = data.settings
        case PlanChanged():
            state.time_critical_at = data.time_critical_at
        case PredictionsMade():
            state.waiting |= {made.id: Waiting(prediction=made) for made in data.predictions}
        case CardRaised():
            state.waiting[data.prediction.id] = Waiting(prediction=data.prediction)
        case RedeliveryRequested():
            again = Waiting(prediction=data.prediction, attempt=data.attempt)
            state.waiting[data.prediction.id] = again
        case PredictionRevised() if new := _undelivered(state, data.prediction.id):
            new.prediction = data.prediction
        case PredictionHeld() if held := state.waiting.get(data.prediction.id):
            held.held_by, held.explanation = data.reason, data.explanation
            held.slept |= data.reason == QUIET_HOURS
        case PredictionSuppressed():
            state.waiting.pop(data.prediction.id, None)
            if data.reason == "confidence":
                note_suppression(state, data.prediction)
        case CardClosed() | CardWithdrawn():
            state.waiting.pop(data.card_id, None)
        case CardApproved():
            for approved in data.predictions:
                state.waiting.pop(approved.id, None)
            if data.predictions[0].is_awaited(event.time):
                return
            key = send_key(data.card_id, data.attempt)
            state.counters.record(key, data.send_by)
            still_open = {k: by for k, by in state.in_flight.items() if by > event.time}
            state.in_flight = still_open | {key: data.send_by}
        case DeliveryPublished(interrupts=True):
            # The limits are promises about the device, so they count from when it really went.
            key = send_key(data.card_id, data.attempt)
            if key in state.counters.sends:
                state.counters.record(key, data.at)
            state.in_flight.pop(key, None)
        case DeliveryLapsed(interrupts=True):
            key = send_key(data.card_id, data.attempt)
            state.counters.sends.pop(key, None)
            state.in_flight.pop(key, None)
        case ReviewScheduled():
            state.review_at = data.at
        case SafetyWoke():
            state.review_at = None
        case FeedbackRecorded():
            learn(state, data, event.time)
            note_answer(state, data, event.time)
        case TopicMuted():
            state.mutes[data.topic_key] = Mute(title=data.title, since=event.time)
        case TopicUnmuted():
            forgive(state, data.topic_key)
        case InferenceEnded():
            add_embeddings(state, data.rejections)
        case SpendReserved():
            state.ledger.reserve(data, state.settings, event.time)
        case SpendSettled():
            state.ledger.settle(data)
        case BudgetNearlySpent():
            state.ledger.note_alert(data)


def decide(
    deployment_cap: int, state: SafetyState, event: Envelope, now: datetime
) -> Iterator[Event]:
    match data := event.data:
        case (
            PredictionsMade()
            | CardRaised()
            | RedeliveryRequested()
            | SafetyWoke()
            | SettingsChanged()
        ):
            yield from Review(state, now).verdicts()
        case PlanChanged() | PredictionRevised() | DeliveryLapsed() if state.waiting:
            if state.review_at is None or now + AFTER_A_NEW_PLAN < state.review_at:
                yield ReviewScheduled(at=now + AFTER_A_NEW_PLAN)
        case PredictionWithdrawn() if waiting := _undelivered(state, data.prediction_id):
            yield suppressed(waiting, "withdrawn", "it was no longer true when its turn came")
        case FeedbackRecorded(rejection_reason="never_again", prediction=prediction):
            if prediction.topic_key not in state.mutes:
                yield TopicMuted(topic_key=prediction.topic_key, title=prediction.title)
        case SpendRequested() | SpendSettled():
            budgets = [Budget(MONTH, "month", deployment_cap, "this server's monthly cap")]
            cap = None
            if event.user != SYSTEM_USER:
                budgets = personal_budgets(state.settings, data.purpose)
                cap = cap_on_one_job(state.settings, data.purpose)
            if isinstance(data, SpendRequested):
                yield judge(state.ledger, data, budgets, cap, state.settings, now)
            else:
                yield from alerts(state.ledger, data.purpose, budgets, state.settings, now)


def forget(state: SafetyState, expired: HistoryExpired) -> None:
    state.waiting = {
        key: waiting
        for key, waiting in state.waiting.items()
        if not expired.covers(Retention.PREDICTIONS, waiting.prediction.expires_at)
    }
    state.rejections = {
        key: rejection
        for key, rejection in state.rejections.items()
        if not expired.covers(Retention.CONTEXT, rejection.time)
    }


def _undelivered(state: SafetyState, prediction_id: str) -> Waiting | None:
    """Once a card exists, changes to it are the router's business."""
    waiting = state.waiting.get(prediction_id)
    return waiting if waiting and waiting.attempt == 1 else None


def rules_with(deployment_cap: int) -> Rules[SafetyState]:
    """The cap is on what all users together spend in a month, in micro-dollars."""
    return Rules(
        name="safety",
        state=SafetyState,
        consumes={
            CardClosed,
            CardRaised,
            CardWithdrawn,
            DeliveryLapsed,
            DeliveryPublished,
            FeedbackRecorded,
            InferenceEnded,
            PlanChanged,
            PredictionRevised,
            PredictionsMade,
            PredictionWithdrawn,
            RedeliveryRequested,
            SafetyWoke,
            SettingsChanged,
            SpendRequested,
            SpendSettled,
            TopicUnmuted,
        },
        emits={
            BudgetNearlySpent,
            CardApproved,
            PredictionHeld,
            PredictionSuppressed,
            ReviewScheduled,
            SpendRefused,
            SpendReserved,
            TopicMuted,
        },
        evolve=evolve,
        decide=partial(decide, deployment_cap),
        forget=forget,
        timer=Timer(
            SafetyWoke,
            lambda state: state.review_at if state.waiting else None,
            settle=timedelta(seconds=40),
        ),
        tables=(projection.VERDICTS, projection.SENDS),
        project=projection.project,
    )


RULES = rules_with(deployment_cap=0)
"""For a simulation, in which nothing is spent."""
