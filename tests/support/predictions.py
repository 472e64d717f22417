"""Predictions and settings for tests of a card's life, with little to spell out."""

from datetime import UTC, datetime, timedelta

from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.predictions import (
    Prediction,
    PredictionRevised,
    PredictionsMade,
    PredictionWithdrawn,
)
from crosspoll_events.settings import Settings

NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)


def noon_plus(**duration):
    return NOON + timedelta(**duration)


def suggestion(name="a", **fields):
    """A guess that passes every gate, and is useful for a week."""
    defaults = {
        "id": name,
        "timestamp": NOON,
        "expires_at": noon_plus(days=7),
        "title": f"Title {name}",
        "prediction": f"Text {name}",
        "confidence": 0.8,
        "urgency": "soon",
        "category": "suggestion",
        "rule": "test",
        "occurrence_key": f"occurrence:{name}",
        "topic_key": f"topic:{name}",
    }
    return Prediction(**defaults | fields)


def fact(name="a", **fields):
    return suggestion(name, **{"certain": True, "confidence": 1.0, "category": "info"} | fields)


def reminder(name="a", **fields):
    """Of a meeting that the person accepted."""
    defaults = {"urgency": "immediate", "time_critical": True, "may_wake": True}
    return fact(name, **defaults | {"merge_key": "imminent"} | fields)


def made(*predictions):
    return PredictionsMade(predictions=predictions)


def revised(original, /, **changes):
    return PredictionRevised(prediction=original.model_copy(update=changes))


def withdrawn(prediction):
    return PredictionWithdrawn(
        prediction_id=prediction.id,
        occurrence_key=prediction.occurrence_key,
        expires_at=prediction.expires_at,
    )


def settings(**sections):
    return SettingsChanged(settings=Settings.model_validate(sections))
