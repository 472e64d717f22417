"""A prediction's score terms, and its confidence."""

from datetime import datetime, timedelta

from crosspoll_events.calibration import Calibration
from crosspoll_events.predictions import Prediction, ScoreTerms
from crosspoll_events.settings import Settings
from crosspoll_predictor.state import PredictorState

FRESH_AFTER = timedelta(hours=24)
UNCALIBRATED = Calibration()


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
    interest = topic.interest if topic and state.settings.feedback.learning else None
    return ScoreTerms(
        pattern_confidence=pattern,
        model_confidence=model,
        temporal_relevance=round(temporal, 3),
        historical_accuracy=interest.accept_rate(now) if interest else None,
        freshness_bonus=round(min(since_raised / FRESH_AFTER, 1), 3),
    )


def scored(prediction: Prediction, calibration: Calibration, settings: Settings) -> Prediction:
    """With the confidence that its terms give. A fact is certain, whatever they are."""
    if prediction.certain:
        return prediction
    kind, weights = prediction.kind, settings.prediction.weights
    unlearned = prediction.terms.model_copy(update={"historical_accuracy": None})
    confidence = score = UNCALIBRATED.confidence(unlearned, kind, weights)
    if settings.feedback.learning:
        confidence = calibration.confidence(prediction.terms, kind, weights)
    return prediction.model_copy(update={"confidence": confidence, "score": score})
