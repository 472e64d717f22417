"""Whether a model's words say again what the person lately rejected."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta

from crosspoll_events.embeddings import Embedding
from crosspoll_events.predictions import Prediction
from crosspoll_events.verdicts import Check
from crosspoll_safety.state import Rejection, SafetyState

RAIL = "similar_wording"
MOST_REJECTIONS = 50


def remember_rejection(state: SafetyState, prediction: Prediction, now: datetime) -> None:
    rejection = Rejection(
        topic_key=prediction.topic_key,
        text=prediction.prediction,
        embedding=prediction.embedding,
        time=now,
    )
    kept = [*_cooling(state, now), (prediction.id, rejection)]
    state.rejections = dict(kept[-MOST_REJECTIONS:])


def add_embeddings(state: SafetyState, embeddings: Mapping[str, Embedding]) -> None:
    for prediction_id, embedding in embeddings.items():
        if rejection := state.rejections.get(prediction_id):
            rejection.embedding = embedding


def check_resemblance(state: SafetyState, prediction: Prediction, now: datetime) -> Check:
    likenesses = [_likeness(prediction, rejection) for _, rejection in _cooling(state, now)]
    if not likenesses:
        return Check(rail=RAIL, passed=True, detail="nothing was rejected lately")
    likeness, measure = max(likenesses)
    threshold = state.settings.safety.similar_threshold
    if likeness < threshold:
        detail = f"it is at most {likeness:.2f} like a rejected card, by {measure}"
    else:
        detail = f"it is {likeness:.2f} like a card that you rejected, by {measure}"
    return Check(rail=RAIL, passed=likeness < threshold, detail=detail)


def _cooling(state: SafetyState, now: datetime) -> Iterator[tuple[str, Rejection]]:
    cooldown = timedelta(hours=state.settings.safety.rejection_cooldown_hours)
    return ((key, r) for key, r in state.rejections.items() if abs(now - r.time) < cooldown)


def _likeness(prediction: Prediction, rejection: Rejection) -> tuple[float, str]:
    ours, theirs = prediction.embedding, rejection.embedding
    if ours and theirs and (cosine := ours.cosine(theirs)) is not None:
        return cosine, "meaning"
    first, second = _words(prediction.prediction), _words(rejection.text)
    shared = len(first & second) / (len(first) * len(second) or 1) ** 0.5
    return shared, "shared words, for want of an embedding"


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
