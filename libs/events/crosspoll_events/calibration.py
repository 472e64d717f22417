"""From a suggestion's score terms to the probability that the person wants it."""

import math
from collections.abc import Mapping

from pydantic import Field

from crosspoll_events.envelope import Event, Retention
from crosspoll_events.model import Model
from crosspoll_events.predictions import ScoreTerms
from crosspoll_events.settings import ScoreWeights

PAR = 0.78
"""The historical accuracy that leaves a score as it is. One acceptance just reaches it."""
SUREST_GUESS = 0.99


def score(terms: ScoreTerms, weights: Mapping[str, float]) -> float:
    """The weighted mean of the terms that are present.

    As a plain sum, a prediction that lacks a model or a pattern could never pass the gate.
    """
    present = [(value, weights[name]) for name, value in vars(terms).items() if value is not None]
    total = sum(weight for _, weight in present)
    return sum(value * weight for value, weight in present) / total if total else 0.0


def logit(probability: float) -> float:
    probability = min(max(probability, 1 - SUREST_GUESS), SUREST_GUESS)
    return math.log(probability / (1 - probability))


class Calibration(Model):
    """One person's weights and probability map. The default leaves a new topic's score as it is."""

    emphasis: dict[str, float] = Field(default_factory=dict)
    """What each term's weight in the settings is multiplied by."""
    slope: float = 1
    intercept: float = 0
    topic_slope: float = 0.75
    """How much the answers on a topic count. Under 1, since they are in the score too."""
    topic_intercept: float = 0
    offsets: dict[str, float] = Field(default_factory=dict)
    """In log odds, for each kind of suggestion."""

    def weights(self, usual: ScoreWeights) -> dict[str, float]:
        return {name: weight * self.emphasis.get(name, 1) for name, weight in usual}

    def log_odds(self, terms: ScoreTerms, kind: str, weights: Mapping[str, float]) -> float:
        odds = self.intercept + self.slope * logit(score(terms, weights))
        if (history := terms.historical_accuracy) is not None:
            odds += self.topic_intercept + self.topic_slope * (logit(history) - logit(PAR))
        return odds + self.offsets.get(kind, 0)

    def confidence(self, terms: ScoreTerms, kind: str, usual: ScoreWeights) -> float:
        odds = math.exp(self.log_odds(terms, kind, self.weights(usual)))
        return round(min(odds / (1 + odds), SUREST_GUESS), 4)


class RefitRequested(Event):
    """Enough predictions have been made since the last refit, and some have outcomes."""

    retention = Retention.FEEDBACK

    weights: ScoreWeights


class CalibrationRefitted(Event):
    """A challenger. It changes nothing until it has been judged on outcomes that follow it."""

    retention = Retention.FEEDBACK

    request_id: str
    calibration: Calibration
    fitted_on: int
    """How many outcomes."""


class RefitJudged(Event):
    """The challenger and the calibration in use were both scored on the same later outcomes."""

    retention = Retention.FEEDBACK

    request_id: str
    calibration: Calibration
    fitted_on: int
    judged_on: int
    loss: float
    """Its mean log loss."""
    loss_in_use: float
    adopted: bool
