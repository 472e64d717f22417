from datetime import datetime

from crosspoll_events.envelope import derived_id
from crosspoll_events.predictions import Prediction, PredictionWithdrawn


def _identity(rule: str, about: str) -> tuple[str, str]:
    return derived_id("prediction", rule, about), f"{rule}:{about}"


def withdrawal(rule: str, about: str, expires_at: datetime) -> PredictionWithdrawn:
    """Of the `requested_card` with that rule and subject."""
    card_id, key = _identity(rule, about)
    return PredictionWithdrawn(prediction_id=card_id, occurrence_key=key, expires_at=expires_at)


def requested_card(
    rule: str, about: str, due: datetime, expires_at: datetime, /, **details: object
) -> Prediction:
    """A card that the person is waiting for. `about` is the id of what it reports on."""
    card_id, key = _identity(rule, about)
    usual = {
        "title": "",
        "prediction": "",
        "based_on": ("your request",),
        "urgency": "soon",
        "category": "info",
    }
    fixed = {
        "id": card_id,
        "timestamp": due,
        "expires_at": expires_at,
        "confidence": 1,
        "rule": rule,
        "occurrence_key": key,
        "topic_key": key,
        "certain": True,
        "requested": True,
    }
    return Prediction.model_validate(usual | details | fixed)
