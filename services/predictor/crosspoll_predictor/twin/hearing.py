"""Makes predictions of what the twin said, and tells the person once when it cannot be asked."""

import hashlib
from collections.abc import Iterator
from datetime import datetime, timedelta

from crosspoll_events.briefing import meeting_topic, task_topic
from crosspoll_events.envelope import derived_id
from crosspoll_events.frames import ContextFrame
from crosspoll_events.predictions import (
    Action,
    Cost,
    Prediction,
    PredictionsMade,
    PredictionWithdrawn,
    Provenance,
)
from crosspoll_events.spending import BudgetNearlySpent, dollars
from crosspoll_events.twin import InferenceEnded, Subject, Suggestion
from crosspoll_predictor.builtin.phrases import day_and_clock
from crosspoll_predictor.candidates import TWIN
from crosspoll_predictor.predicting import finished, first_words
from crosspoll_predictor.scoring import score_terms
from crosspoll_predictor.state import PredictorState
from crosspoll_predictor.twin.state import DAY, NOTICE, TROUBLE, Call, Twin

USEFUL_FOR = {
    "immediate": timedelta(minutes=15),
    "soon": timedelta(hours=1),
    "whenever": timedelta(hours=4),
}
TIMELINESS = {"immediate": 1.0, "soon": 0.85, "whenever": 0.6}
PAYLOAD_KEY = {"notify": "message", "prepare": "query", "suggest": "suggestion"}
GOES_ON = "Reminders and routines go on without it."


def conclude(
    state: PredictorState, event_id: str, ended: InferenceEnded, now: datetime
) -> Iterator[PredictionsMade]:
    twin = state.twin
    if not (twin.call and twin.call.ended_by == event_id):
        return
    said = {remark.occurrence_key for remark in twin.suggested.values() if now - remark.time < DAY}
    made: dict[str, Prediction] = {}
    for suggestion in ended.suggestions:
        prediction = _prediction(state, twin.call, ended, suggestion, now)
        if prediction.occurrence_key not in said:
            made.setdefault(prediction.occurrence_key, prediction)
    if made:
        yield PredictionsMade(predictions=tuple(made.values()))
    if ended.attempts and twin.stopped_until and twin.stopped_until > now:
        is_budget = twin.stopped_until == ended.budget_returns_at
        key = _budget_key(twin.stopped_until) if is_budget else TROUBLE
        why = " ".join(f"{attempt.model}: {attempt.detail}" for attempt in ended.attempts)
        text = f"{why} It is next tried on {day_and_clock(twin.stopped_until, state.settings)}."
        yield from _notice(twin, event_id, key, "The model has stopped", f"{text} {GOES_ON}", now)


def warn_of_budget(
    state: PredictorState, event_id: str, alert: BudgetNearlySpent, now: datetime
) -> Iterator[PredictionsMade]:
    whose = "today's" if alert.limit == "day" else "this month's"
    text = (
        f"Models have cost {dollars(alert.spent_micro_usd)} of {whose} "
        f"{dollars(alert.budget_micro_usd)}. When too little is left, the model stops until "
        f"{day_and_clock(alert.until, state.settings)}. {GOES_ON}"
    )
    if now < alert.until:
        title = f"Most of {whose} budget is spent"
        yield from _notice(state.twin, event_id, _budget_key(alert.until), title, text, now)


def withdrawals(twin: Twin, frame: ContextFrame, now: datetime) -> Iterator[PredictionWithdrawn]:
    """Of what was said about a meeting or a task that is gone."""
    gone = {
        *(task_topic(task) for task in frame.tasks.recent_completed if not task.recurring),
        *(meeting_topic(c.meeting) for c in frame.calendar.changes if c.kind != "added"),
    }
    changed_at = {meeting_topic(c.meeting): c.noticed_at for c in frame.calendar.changes}
    for prediction_id, remark in twin.suggested.items():
        predates = remark.time < changed_at.get(remark.topic_key, now)
        if remark.topic_key in gone and predates and remark.expires_at > now:
            yield PredictionWithdrawn(
                prediction_id=prediction_id,
                occurrence_key=remark.occurrence_key,
                expires_at=remark.expires_at,
            )


def _prediction(
    state: PredictorState, call: Call, ended: InferenceEnded, said: Suggestion, now: datetime
) -> Prediction:
    words = hashlib.sha256(said.text.casefold().encode()).hexdigest()[:16]
    subject = call.request.subjects.get(said.about) or Subject(
        topic_key=f"{TWIN}:{words}", based_on="your day"
    )
    key = f"{TWIN}:{subject.topic_key}:{state.settings.day_of(now)}:{said.category}"
    terms = score_terms(
        state,
        subject.topic_key,
        now,
        TIMELINESS[said.urgency],
        pattern=subject.probability,
        model=said.confidence,
    )
    costs, shares = [attempt.cost for attempt in ended.attempts], len(ended.suggestions)
    draft = Prediction(
        id=derived_id("prediction", call.origin.id, key),
        context_frame_id=call.request.frame_id,
        timestamp=now,
        expires_at=min(filter(None, (call.time + USEFUL_FOR[said.urgency], subject.until))),
        title=first_words(said.text),
        prediction=said.text,
        action=Action(type=said.action_type, payload={PAYLOAD_KEY[said.action_type]: said.action}),
        reasoning=said.reasoning,
        based_on=(subject.based_on, "a model"),
        confidence=said.confidence,
        terms=terms,
        urgency=said.urgency,
        category=said.category,
        rule=TWIN,
        occurrence_key=key,
        topic_key=subject.topic_key,
        embedding=said.embedding,
        local_only=call.request.shareable_context is not None and not ended.attempts[-1].hosted,
        cost=Cost(
            input_tokens=sum(cost.input_tokens for cost in costs) // shares,
            output_tokens=sum(cost.output_tokens for cost in costs) // shares,
            micro_usd=sum(cost.micro_usd for cost in costs) // shares,
        ),
        metadata=Provenance(
            pattern_ids=(subject.pattern_id,) if subject.pattern_id else (),
            model_id=ended.attempts[-1].model,
            generation_time_ms=sum(attempt.milliseconds for attempt in ended.attempts),
            prompt_version=call.request.prompt_version,
            inference_id=call.origin.id,
        ),
    )
    return finished(state, draft, now)


def _budget_key(until: datetime) -> str:
    """The alert and the stop share it, so that a period has one card about money."""
    return f"{NOTICE}budget:{until.timestamp():.0f}"


def _notice(
    twin: Twin, event_id: str, key: str, title: str, text: str, now: datetime
) -> Iterator[PredictionsMade]:
    if key not in twin.notices:
        notice = Prediction(
            id=derived_id("prediction", event_id, key),
            timestamp=now,
            expires_at=now + DAY,
            title=title,
            prediction=text,
            action=Action(payload={"message": text}),
            reasoning="You are told once when the model stops, or is about to.",
            based_on=("spending",) if key != TROUBLE else ("a model",),
            confidence=1,
            urgency="soon",
            category="info",
            rule=TWIN,
            occurrence_key=key,
            topic_key=TROUBLE if key == TROUBLE else f"{NOTICE}budget",
            certain=True,
        )
        yield PredictionsMade(predictions=(notice,))
