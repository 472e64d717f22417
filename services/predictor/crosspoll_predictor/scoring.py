"""The five-term confidence score."""

from crosspoll_events.predictions import ScoreTerms
from crosspoll_events.settings import ScoreWeights


def confidence(terms: ScoreTerms, weights: ScoreWeights) -> float:
    """The weighted mean of the terms that are present.

    As a plain sum, a prediction that lacks a model or a pattern could never pass the gate.
    """
    present = [(value, getattr(weights, name)) for name, value in terms if value is not None]
    total = sum(weight for _, weight in present)
    return round(sum(value * weight for value, weight in present) / total, 4) if total else 0.0


def accept_rate(wanted: int, unwanted: int) -> float | None:
    """Smoothed, so that a single answer is not taken for a habit."""
    answers = wanted + unwanted
    return (wanted + 1) / (answers + 2) if answers else None
