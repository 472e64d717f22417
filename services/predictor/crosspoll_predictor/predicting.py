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
    ScoreTerms,
    proposal_id,
)
from crosspoll_predictor.candidates import PLUGIN, Candidate
from crosspoll_predictor.scoring import accept_rate, confidence
from crosspoll_predictor.state import PredictorState

FRESH_AFTER = timedelta(hours=24)


def from_candidate(
    state: PredictorState, frame: ContextFrame, rule: str, candidate: Candidate, now: datetime
) -> Prediction:
    key = occurrence_key(rule, candidate.key)
    window = max(candidate.expires_at - candidate.not_before, timedelta(seconds=1))
    time_left = min(max((candidate.expires_at - now) / window, 0), 1)
    terms = score_terms(state, candidate.topic, now, time_left, pattern=candidate.probability)
    certain = candidate.probability is None
    planned = candidate.time_critical and candidate.not_before in state.time_critical_at
    return Prediction(
        id=derived_id("prediction", frame.id, key),
        context_frame_id=frame.id,
        timestamp=now,
        expires_at=candidate.expires_at,
        planned_for=candidate.not_before if planned else None,
        title=candidate.title,
        prediction=candidate.text,
        url=candidate.url,
        action=candidate.action or Action(payload={"message": candidate.text}),
        reasoning=candidate.reasoning,
        based_on=candidate.based_on,
        confidence=1.0 if certain else confidence(terms, state.settings.prediction.weights),
        terms=terms,
        urgency=candidate.urgency,
        category=candidate.category,
        rule=rule,
        occurrence_key=key,
        topic_key=candidate.topic,
        certain=certain,
        time_critical=candidate.time_critical,
        may_wake=candidate.may_wake,
        merge_key=candidate.merge_key,
        metadata=Provenance(pattern_ids=candidate.pattern_ids),
    )


def from_proposal(
    state: PredictorState, user: str, proposal: PredictionProposed, now: datetime
) -> Prediction:
    own = f"{proposal.proposer}/" if proposal.proposer else ""
    topic = f"{PLUGIN}:{own}{proposal.topic or proposal.key}"
    plugin = f"the plugin {proposal.proposer}" if proposal.proposer else "a plugin"
    terms = score_terms(state, topic, now, 1.0, model=proposal.confidence)
    return Prediction(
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
        confidence=confidence(terms, state.settings.prediction.weights),
        terms=terms,
        urgency=proposal.urgency,
        category=proposal.category,
        rule=PLUGIN,
        occurrence_key=occurrence_key(PLUGIN, own + proposal.key),
        topic_key=topic,
    )


def occurrence_key(rule: str, key: str) -> str:
    return f"{rule}:{key}"


def wording(prediction: Prediction) -> str:
    shown = (prediction.title, prediction.prediction, prediction.url, prediction.may_wake)
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:12]


def score_terms(
    state: PredictorState,
    topic_key: str,
    now: datetime,
    temporal: float,
    *,
    pattern: float | None = None,
    model: float | None = None,
) -> ScoreTerms:
    topic = state.topics.get(topic_key)
    since_raised = abs(now - topic.last_raised) if topic else FRESH_AFTER
    return ScoreTerms(
        pattern_confidence=pattern,
        model_confidence=model,
        temporal_relevance=round(temporal, 3),
        historical_accuracy=accept_rate(topic.wanted, topic.unwanted) if topic else None,
        freshness_bonus=round(min(since_raised / FRESH_AFTER, 1), 3),
    )


def first_words(text: str, most: int = 60) -> str:
    line = text.strip().partition("\n")[0]
    return line if len(line) <= most else line[:most].rsplit(" ", 1)[0] + "…"
