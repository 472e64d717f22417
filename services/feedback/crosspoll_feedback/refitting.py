"""Fits a person's weights and probability map to their outcomes."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosspoll_events.calibration import Calibration, CalibrationRefitted
from crosspoll_events.feedback import WEIGHT_OF, Evidence
from crosspoll_events.model import Model
from crosspoll_events.predictions import ScoreTerms
from crosspoll_events.settings import ScoreWeights

Floats = NDArray[np.float64]

MOST_OUTCOMES = 1_000
HALF_LIFE = 300
"""In outcomes."""
TERMS = tuple(ScoreWeights.model_fields)
SHARED = len(TERMS) + 4
"""The parameters that all kinds share: the emphases, two slopes and two intercepts."""
SPREAD = 0.5
"""How far a parameter is expected to be from its default. It is what thin data must overcome."""
FURTHEST = 3
ROUNDS = 8
NUDGE = 1e-4


class Outcome(Model):
    terms: ScoreTerms
    kind: str
    evidence: Evidence

    def loss(self, calibration: Calibration, usual: ScoreWeights) -> float:
        odds = calibration.log_odds(self.terms, self.kind, calibration.weights(usual))
        surprise = math.log1p(math.exp(-odds if self.evidence == "wanted" else odds))
        return WEIGHT_OF[self.evidence] * surprise


class Refit(Model):
    """A job."""

    request_id: str
    weights: ScoreWeights

    def on(self, rows: Sequence[Mapping[str, Any]]) -> CalibrationRefitted:
        outcomes = [Outcome.model_validate(row) for row in rows[-MOST_OUTCOMES:]]
        return CalibrationRefitted(
            request_id=self.request_id,
            calibration=fit(outcomes, self.weights),
            fitted_on=len(outcomes),
        )


def fit(outcomes: Sequence[Outcome], usual: ScoreWeights) -> Calibration:
    """The most probable calibration, by Gauss-Newton. The outcomes are oldest first.

    Every parameter is zero at its default, and is drawn toward that.
    """
    kinds = sorted({outcome.kind for outcome in outcomes})
    wanted = np.array([outcome.evidence == "wanted" for outcome in outcomes])
    ages = np.arange(len(outcomes))[::-1]
    counts = np.array([WEIGHT_OF[o.evidence] for o in outcomes]) * 0.5 ** (ages / HALF_LIFE)
    of_kind = [np.array([outcome.kind == kind for outcome in outcomes]) for kind in kinds]

    def log_odds(parameters: Floats) -> Floats:
        calibration = _calibration(parameters, kinds)
        weights = calibration.weights(usual)
        return np.array([calibration.log_odds(o.terms, o.kind, weights) for o in outcomes])

    parameters = np.zeros(SHARED + len(kinds))
    nudges = NUDGE * np.eye(len(parameters))[:SHARED]
    pull = np.eye(len(parameters)) / SPREAD**2
    for _ in range(ROUNDS):
        odds = log_odds(parameters)
        slopes = np.array([*((log_odds(parameters + n) - odds) / NUDGE for n in nudges), *of_kind])
        expected = 1 / (1 + np.exp(-odds))
        gradient = slopes @ (counts * (expected - wanted)) + pull @ parameters
        curvature = (slopes * counts * expected * (1 - expected)) @ slopes.T + pull
        step = np.linalg.solve(curvature, gradient)
        parameters -= step / max(np.abs(step).max(), 1)  # A long step can overshoot.
        parameters = parameters.clip(-FURTHEST, FURTHEST)
    return _calibration(parameters, kinds)


def _calibration(parameters: Floats, kinds: Sequence[str]) -> Calibration:
    """Factors are exponentials, so that a higher score or more interest never counts against."""
    values = parameters.tolist()
    intercept, slope, topic_intercept, topic_slope = values[len(TERMS) : SHARED]
    return Calibration(
        emphasis=dict(zip(TERMS, map(math.exp, values), strict=False)),
        intercept=intercept,
        slope=math.exp(slope),
        topic_intercept=topic_intercept,
        topic_slope=Calibration().topic_slope * math.exp(topic_slope),
        offsets=dict(zip(kinds, values[SHARED:], strict=True)),
    )
