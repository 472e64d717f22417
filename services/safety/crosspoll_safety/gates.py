"""The rails that stop a prediction for good, and how feedback moves them."""

import hashlib
import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.predictions import Prediction
from crosspoll_events.settings import PredictionSettings
from crosspoll_events.verdicts import Check, Tier
from crosspoll_safety.chances import next_chance, note
from crosspoll_safety.resemblance import check_resemblance, remember_rejection
from crosspoll_safety.state import Opinion, SafetyState

THROTTLE_WINDOW = 20
THROTTLE_NEEDS = 5
THROTTLE_ABOVE = 0.6
OSCILLATION_WINDOW = 10
OSCILLATION_REPEATS = 2
# Otherwise a person who is sent nothing could never change the verdict by answering.
OPINIONS_LAST = timedelta(days=30)

_ABOUT_OURSELVES = re.compile(
    r"""
    \b(?: your|my|our|these|those|pending|unread|unanswered|(?:check|review|answer|dismiss) )
    (?: \ (?:the|recent|latest|new|open|previous|last) )*
    \ prediction (?: s\b | \b(?![\ -](?!is\b|was\b)\w) )   # but not a "prediction model"
    (?! \ (?:for|about|on|of)\ (?!today\b|you\b) )         # nor "predictions for the cup"
    | \bcross-?poll(?:ination)?(?:.s)?\ (?:card|prediction|suggestion|notification)s?\b
    """,
    re.IGNORECASE | re.VERBOSE,
)


def gates(state: SafetyState, prediction: Prediction, now: datetime) -> Iterator[Check]:
    settings, topic = state.settings, prediction.topic_key
    yield _check("switched_off", settings.enabled, "crosspoll is on", "crosspoll is switched off")
    if prediction.requested:
        so = "so no limit applies" if prediction.is_awaited(now) else "but it is late"
        yield Check(rail="requested", passed=True, detail=f"you asked for it, {so}")
        return
    yield _check("muted", topic not in state.mutes, "not muted", "you said never again to this")
    dismissed = any(mark in state.dismissed for mark in _fingerprints(prediction))
    yield _check("exact_rejection", not dismissed, "not dismissed before", "you dismissed this")
    hours, rejected = settings.safety.rejection_cooldown_hours, state.rejected_topics.get(topic)
    yield _check(
        "similar_rejection",
        rejected is None or abs(now - rejected) >= timedelta(hours=hours),
        "nothing like it was rejected lately",
        f"you rejected this topic less than {hours} hours ago",
    )
    if prediction.certain:
        yield Check(rail="confidence", passed=True, detail="a fact, not a guess")
        return
    if prediction.metadata.model_id:
        yield check_resemblance(state, prediction, now)
    yield _check_confidence(state, prediction, now)
    is_meta = _ABOUT_OURSELVES.search(f"{prediction.title}\n{prediction.prediction}")
    yield _check("meta_prediction", not is_meta, "not about predictions", "it is about predictions")
    recent = _opinions(state, now)[-OSCILLATION_WINDOW:]
    repeats = sum(opinion.rejected and opinion.topic_key == topic for opinion in recent)
    yield _check(
        "oscillation",
        repeats < OSCILLATION_REPEATS,
        "the topic is not going round in circles",
        f"you rejected this topic {repeats} times in your last {len(recent)} answers",
    )


def _check_confidence(state: SafetyState, prediction: Prediction, now: datetime) -> Check:
    # Being timely and fresh must not carry a guess that its own maker doubts.
    gate, terms = state.settings.prediction.min_confidence, prediction.terms
    own = terms.model_confidence if terms.pattern_confidence is None else terms.pattern_confidence
    ceiling = 1 if own is None else own
    weakest = min(prediction.confidence, ceiling)
    under = f"its confidence, {weakest:.2f}, is under {gate:.2f}"
    if weakest >= gate or min(prediction.score or 0, ceiling) < gate:
        return _check("confidence", weakest >= gate, f"{weakest:.2f} is at least {gate:.2f}", under)
    chance = next_chance(state, prediction) or now
    day = state.settings.day_of(chance)
    return _check(
        "confidence",
        chance <= now,
        f"your answers put it at {weakest:.2f}, under {gate:.2f}, but it is due another chance",
        f"{under}, going by your answers; it gets another chance from {day.day} {day:%B}",
    )


def is_throttled(state: SafetyState, now: datetime) -> bool:
    recent = _opinions(state, now)
    return (
        state.settings.safety.adaptive_throttle
        and len(recent) >= THROTTLE_NEEDS
        and sum(opinion.rejected for opinion in recent) / len(recent) > THROTTLE_ABOVE
    )


def tier_of(prediction: Prediction, settings: PredictionSettings) -> Tier:
    """`auto_execute` is only what confidence allows. Running an action takes permission too."""
    if (
        prediction.action.type == "execute"
        and prediction.confidence >= settings.auto_execute_confidence
    ):
        return "auto_execute"
    if prediction.confidence >= settings.prominent_confidence:
        return "prominent_card"
    return "subtle_suggestion"


def learn(state: SafetyState, feedback: FeedbackRecorded, now: datetime) -> None:
    prediction = feedback.prediction
    if feedback.outcome == "rejected":
        until = prediction.expires_at + OPINIONS_LAST if prediction.certain else None
        state.dismissed = {
            mark: end for mark, end in state.dismissed.items() if end is None or end > now
        } | dict.fromkeys(_fingerprints(prediction), until)
    if feedback.evidence == "unwanted":
        state.rejected_topics = {
            topic: time
            for topic, time in state.rejected_topics.items()
            if now - time < OPINIONS_LAST
        } | {prediction.topic_key: now}
        remember_rejection(state, prediction, now)
    elif feedback.outcome == "wanted":
        state.rejected_topics.pop(prediction.topic_key, None)
    if feedback.evidence in ("wanted", "unwanted"):
        rejected = feedback.evidence == "unwanted"
        state.opinions.append(Opinion(topic_key=prediction.topic_key, rejected=rejected, time=now))
        del state.opinions[:-THROTTLE_WINDOW]


def forgive(state: SafetyState, topic_key: str) -> None:
    """Undoing a mute undoes the rejection that came with it."""
    state.mutes.pop(topic_key, None)
    note(state, topic_key, None)
    state.rejected_topics.pop(topic_key, None)
    state.rejections = {key: r for key, r in state.rejections.items() if r.topic_key != topic_key}
    state.opinions = [o for o in state.opinions if not (o.rejected and o.topic_key == topic_key)]


def _opinions(state: SafetyState, now: datetime) -> list[Opinion]:
    return [opinion for opinion in state.opinions if now - opinion.time < OPINIONS_LAST]


def _fingerprints(prediction: Prediction) -> list[str]:
    """A rule may use the same words for each day's occurrence; free text may not come back."""
    names = [f"key {prediction.occurrence_key}"]
    if prediction.terms.model_confidence is not None:
        names.append(f"text {' '.join(prediction.prediction.casefold().split())}")
    return [hashlib.sha256(name.encode()).hexdigest()[:16] for name in names]


def _check(rail: str, passed: bool, if_passed: str, if_not: str) -> Check:
    return Check(rail=rail, passed=passed, detail=if_passed if passed else if_not)
