"""Bayesian learning of a few weights, in constant space."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from functools import cache

import numpy as np
from pydantic import BaseModel

from crosspoll_predictor.routines.units import Flags, Floats

Slope = Callable[[Floats], tuple[Floats, Floats]]
"""From weights to the gradient of some outcomes' log likelihood, and its downward curvature."""

_STORED = np.dtype("<f4")


class Evidence(BaseModel):
    """What outcomes have said about the weights, as a quadratic in them (Laplace's method).

    The weights' prior, a normal about zero with some `spread`, is not stored and may be retuned.
    Evidence about other `terms` than the present ones is void, and is gathered afresh.
    """

    terms: str = ""
    """A digest of what the weights multiply, and their number."""
    packed: str = ""
    """The quadratic's gradient at zero, then the lower triangle of its curvature."""

    def weights(self, terms: str, spread: Floats) -> Floats:
        return _likeliest(*self._quadratic(terms, len(spread)), spread)

    def add(self, terms: str, spread: Floats, slope: Slope, *, fade: float) -> None:
        pull, curvature = self._quadratic(terms, len(spread))
        weights = _likeliest(pull, curvature, spread)
        gradient, bend = slope(weights)
        pull, curvature = fade * pull + gradient + bend @ weights, fade * curvature + bend
        numbers = np.concatenate([pull, curvature[_triangle(len(spread))]])
        self.terms = f"{terms}/{len(spread)}"
        self.packed = b64encode(numbers.astype(_STORED).tobytes()).decode()

    def _quadratic(self, terms: str, size: int) -> tuple[Floats, Floats]:
        curvature = np.zeros((size, size))
        if f"{terms}/{size}" != self.terms:
            return np.zeros(size), curvature
        numbers = np.frombuffer(b64decode(self.packed), _STORED).astype(float)
        curvature[_triangle(size)] = curvature.T[_triangle(size)] = numbers[size:]
        return numbers[:size], curvature


@cache
def _triangle(size: int) -> Flags:
    return np.tri(size, dtype=bool)


def _likeliest(pull: Floats, curvature: Floats, spread: Floats) -> Floats:
    return np.linalg.solve(curvature + np.diag(spread**-2), pull)
