"""Predicts from each frame, and asks for a new one when something is due to be said."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial

from crosspoll_common.rules import Job, Rules, Timer
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.activities import ActivitiesNoticed, ActivitiesReported
from crosspoll_events.calibration import RefitJudged
from crosspoll_events.envelope import Envelope, Event, Retention
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.frames import ContextFrame, FrameBuilt
from crosspoll_events.knowledge import DocumentRemoved, NoteKept
from crosspoll_events.predictions import (
    FrameCameDue,
    PlanChanged,
    Prediction,
    PredictionProposed,
    PredictionRevised,
    PredictionsMade,
    PredictionWithdrawn,
    RuleFailed,
)
from crosspoll_events.routines import Expectation
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.spending import BudgetNearlySpent
from crosspoll_events.subjects import SYSTEM_USER
from crosspoll_events.twin import InferenceEnded, InferenceRequested, ModelsChecked
from crosspoll_predictor import habits, projection
from crosspoll_predictor.candidates import PLUGIN, TWIN, Rule
from crosspoll_predictor.learning.interest import Interest
from crosspoll_predictor.planning import plan
from crosspoll_predictor.predicting import from_proposal, wording
from crosspoll_predictor.state import PredictorState, Said, Topic
from crosspoll_predictor.twin import asking, hearing, refined, taste

MOST_TOPICS = 300
PROPOSALS_REMEMBERED_FOR = timedelta(hours=1)  # After that, the gateway finds their cards.


def evolve(state: PredictorState, event: Envelope) -> None:
    state.twin.evolve(event, state.settings)
    state.taste.evolve(event)
    state.refined.evolve(event)
    match data := event.data:
        case SettingsChanged():
            state.settings = data.settings
        case _ if isinstance(data, habits.EVENTS):
            state.habits.evolve(event, state.settings)
            if not isinstance(data, ActivitiesNoticed | ActivitiesReported):  # Those bring a frame.
                state.next_at = event.time
        case NoteKept():
            state.notebook.keep(data)
            state.next_at = event.time
        case DocumentRemoved() if data.document_id in state.notebook.notes:
            del state.notebook.notes[data.document_id]
            state.next_at = event.time
        case FrameCameDue():
            state.next_at = None  # The collector answers with a frame, and that sets it again.
        case FrameBuilt():
            state.previous_frame, state.frame = state.frame, data.frame
            if state.habits.listed_on != state.settings.day_of(event.time):
                state.habits.list_patterns(state.settings, event.time)
        case PlanChanged():
            state.next_at, state.time_critical_at = data.next_at, data.time_critical_at
            for key in data.forgotten:
                state.said.pop(key, None)
        case PredictionsMade():
            for prediction in data.predictions:
                _remember(state, prediction, event.time)
        case PredictionRevised(prediction=revised) if revised.occurrence_key in state.said:
            state.said[revised.occurrence_key] = _said(revised)
        case PredictionWithdrawn():
            state.said.pop(data.occurrence_key, None)
        case FeedbackRecorded() if state.settings.feedback.learning:
            _learn(state, data, event.time)
        case RefitJudged(adopted=True):
            state.calibration = data.calibration


def decide(
    rules: Mapping[str, Rule], state: PredictorState, event: Envelope, now: datetime
) -> Iterator[Event]:
    match data := event.data:
        case FrameBuilt():
            expected = state.habits.expected(state.settings, now)
            frame = _filled_in(state, data.frame, expected, shareable=False)
            request, twin_due = asking.consider(state, data, expected, now)
            yield from hearing.withdrawals(state.twin, frame, now)
            yield from plan(rules, state, frame, now, twin_due, _shareable(state, data, expected))
            if request:
                yield request
        case InferenceEnded():
            yield from hearing.conclude(state, event.id, data, now)
        case BudgetNearlySpent() if event.user != SYSTEM_USER:
            yield from hearing.warn_of_budget(state, event.id, data, now)
        case PredictionProposed():
            prediction = from_proposal(state, event.user, data, now)
            if prediction.occurrence_key not in state.proposals:
                yield PredictionsMade(predictions=(prediction,))


def jobs(state: PredictorState) -> Iterator[Job]:
    yield from state.habits.jobs(state.settings)
    yield from state.twin.jobs()


def forget(state: PredictorState, expired: HistoryExpired) -> None:
    state.twin.forget(expired)
    state.taste.forget(expired)
    state.habits.forget(expired)
    state.frame, state.previous_frame = (
        None if frame and expired.covers(Retention.CONTEXT, frame.timestamp) else frame
        for frame in (state.frame, state.previous_frame)
    )


def _filled_in(
    state: PredictorState, frame: ContextFrame, expected: Sequence[Expectation], *, shareable: bool
) -> ContextFrame:
    """With what only the predictor knows."""
    routine = frame.routine.model_copy(update={"expected": tuple(expected)})
    notes = tuple(state.notebook.recollections(frame, state.settings, shareable=shareable))
    return frame.model_copy(update={"routine": routine, "recollections": notes})


def _shareable(
    state: PredictorState, built: FrameBuilt, expected: Sequence[Expectation]
) -> ContextFrame | None:
    if not (built.shareable or state.notebook.has_local_only):
        return None
    shared = [each for each in expected if state.habits.may_share(each.pattern, built.local_only)]
    return _filled_in(state, built.shareable or built.frame, shared, shareable=True)


def _remember(state: PredictorState, prediction: Prediction, now: datetime) -> None:
    _topic(state, prediction.topic_key, now).last_raised = now
    if prediction.rule == PLUGIN:
        state.proposals = {
            key: made
            for key, made in state.proposals.items()
            if now - made < PROPOSALS_REMEMBERED_FOR
        } | {prediction.occurrence_key: now}
    elif prediction.rule != TWIN:
        state.said[prediction.occurrence_key] = _said(prediction)


def _learn(state: PredictorState, feedback: FeedbackRecorded, now: datetime) -> None:
    prediction = feedback.prediction
    topic = _topic(state, prediction.topic_key, prediction.timestamp)
    if feedback.evidence != "none" or feedback.was_ignored:
        topic.interest = topic.interest or Interest(as_of=now)
        topic.interest.hear(feedback, now)
    if feedback.rejection_reason == "bad_timing":
        foreseen = prediction.rule not in (PLUGIN, TWIN)
        topic.timing.did_not_suit(prediction.time_slot, foreseen=foreseen)
    elif feedback.outcome in ("accepted", "modified"):
        topic.timing.suited(prediction.time_slot)


def _said(prediction: Prediction) -> Said:
    return Said(
        prediction_id=prediction.id,
        rule=prediction.rule,
        wording=wording(prediction),
        expires_at=prediction.expires_at,
    )


def _topic(state: PredictorState, key: str, raised: datetime) -> Topic:
    topic = state.topics[key] = state.topics.pop(key, Topic(last_raised=raised))
    if len(state.topics) > MOST_TOPICS:
        del state.topics[next(iter(state.topics))]
    return topic


def rules_with(prediction_rules: Mapping[str, Rule]) -> Rules[PredictorState]:
    return Rules(
        name="predictor",
        state=PredictorState,
        consumes={
            *habits.EVENTS,
            *refined.EVENTS,
            *taste.EVENTS,
            BudgetNearlySpent,
            DocumentRemoved,
            FeedbackRecorded,
            FrameBuilt,
            FrameCameDue,
            InferenceEnded,
            ModelsChecked,
            NoteKept,
            PredictionProposed,
            RefitJudged,
            SettingsChanged,
        },
        emits={
            InferenceRequested,
            PlanChanged,
            PredictionRevised,
            PredictionsMade,
            PredictionWithdrawn,
            RuleFailed,
        },
        evolve=evolve,
        decide=partial(decide, prediction_rules),
        timer=Timer(FrameCameDue, lambda state: state.next_at),
        jobs=jobs,
        forget=forget,
        tables=(projection.PREDICTIONS, projection.ACTIVITIES, projection.INFERENCES),
        project=projection.project,
    )
