"""Scores a candidate or a plugin's proposal, and makes a prediction of it."""

import hashlib
from datetime import datetime, timedelta

from crosspoll_events.envelope import derived_id
from crosspoll_events.frames import ContextFrame
from crosspoll_events.predictions import (
    Action,
    Prediction,
    PredictionProposed,
    Provenance,
    proposal_id,
)
from crosspoll_predictor.candidates import PLUGIN, Candidate
from crosspoll_predictor.learning.timing import shift
from crosspoll_predictor.scoring import score_terms, scored
from crosspoll_predictor.state import PredictorState


def from_candidate(
    state: PredictorState, frame: ContextFrame, rule: str, candidate: Candidate, now: datetime
) -> Prediction:
    key = occurrence_key(rule, candidate.key)
    window = max(candidate.expires_at - candidate.not_before, timedelta(seconds=1))
    time_left = min(max((candidate.expires_at - now) / window, 0), 1)
    terms = score_terms(state, candidate.topic, now, time_left, pattern=candidate.probability)
    due = due_at(state, candidate)
    planned = candidate.time_critical and due in state.time_critical_at
    draft = Prediction(
        id=derived_id("prediction", frame.id, key),
        context_frame_id=frame.id,
        timestamp=now,
        expires_at=candidate.expires_at,
        planned_for=due if planned else None,
        title=candidate.title,
        prediction=candidate.text,
        url=candidate.url,
        action=candidate.action or Action(payload={"message": candidate.text}),
        reasoning=candidate.reasoning,
        based_on=candidate.based_on,
        confidence=1,
        terms=terms,
        urgency=candidate.urgency,
        category=candidate.category,
        rule=rule,
        occurrence_key=key,
        topic_key=candidate.topic,
        certain=candidate.probability is None,
        time_critical=candidate.time_critical,
        may_wake=candidate.may_wake,
        merge_key=candidate.merge_key,
        local_only=candidate.local_only,
        metadata=Provenance(pattern_ids=candidate.pattern_ids),
    )
    return finished(state, draft, candidate.not_before)


def from_proposal(
    state: PredictorState, user: str, proposal: PredictionProposed, now: datetime
) -> Prediction:
    own = f"{proposal.proposer}/" if proposal.proposer else ""
    topic = f"{PLUGIN}:{own}{proposal.topic or proposal.key}"
    plugin = f"the plugin {proposal.proposer}" if proposal.proposer else "a plugin"
    terms = score_terms(state, topic, now, 1.0, model=proposal.confidence)
    draft = Prediction(
        id=proposal_id(user, proposal.key, proposal.proposer),
        context_frame_id=state.frame.id if state.frame else "",
        timestamp=now,
        expires_at=proposal.expires_at,
        title=proposal.title or first_words(proposal.text),
        prediction=proposal.text,
        url=proposal.url,
        action=proposal.action,
        reasoning=f"It was proposed by {plugin}.",
        based_on=(plugin,),
        confidence=proposal.confidence,
        terms=terms,
        urgency=proposal.urgency,
        category=proposal.category,
        rule=PLUGIN,
        occurrence_key=occurrence_key(PLUGIN, own + proposal.key),
        topic_key=topic,
        metadata=Provenance(proposer=proposal.proposer),
    )
    return finished(state, draft, now)


def occurrence_key(rule: str, key: str) -> str:
    return f"{rule}:{key}"


def wording(prediction: Prediction) -> str:
    shown = (prediction.title, prediction.prediction, prediction.url, prediction.may_wake)
    marked = (*shown, "local-only") if prediction.local_only else shown
    return hashlib.sha256(ascii(marked).encode()).hexdigest()[:12]


def finished(state: PredictorState, draft: Prediction, usual_time: datetime) -> Prediction:
    """With what the person's answers have taught: its confidence, and its time."""
    slot = state.slot_of(draft.topic_key)
    if draft.urgency == "immediate" and not draft.planned_for:  # Urgent news is never delayed.
        slot = min(slot, 0)
    delay = shift(slot, draft.expires_at - usual_time)
    timing: dict[str, object] = {"time_slot": slot}
    if delay > timedelta(0):
        timing |= {"not_before": usual_time + delay, "planned_for": None}
    elif draft.timestamp < usual_time:
        timing["reasoning"] = f"{draft.reasoning} It comes early: you found its usual time bad."
    return scored(draft.model_copy(update=timing), state.calibration, state.settings)


def due_at(state: PredictorState, candidate: Candidate) -> datetime:
    """One that is to come later is made at its usual time, and the rails hold it."""
    earlier = min(state.slot_of(candidate.topic), 0)
    return candidate.not_before + shift(earlier, candidate.expires_at - candidate.not_before)


def first_words(text: str, most: int = 60) -> str:
    line = text.strip().partition("\n")[0]
    return line if len(line) <= most else line[:most].rsplit(" ", 1)[0] + "…"
