"""Bayesian learning of a few weights, in constant space."""

from base64 import b64decode, b64encode

import numpy as np
from pydantic import BaseModel

from crosspoll_predictor.routines.units import Floats

_STORED = np.dtype("<f4")


class Evidence(BaseModel):
    """What outcomes have said about the weights: a quadratic in them, without the prior.

    So a release can change the prior, and what was learned of a person still stands. If it changes
    the terms, the evidence is void, and is gathered again.
    """

    terms: str = ""
    """A digest of what the weights multiply."""
    packed: str = ""
    """The quadratic's gradient at zero, then the rows of its curvature."""

    def quadratic(self, terms: str, size: int) -> tuple[Floats, Floats]:
        if terms != self.terms:
            return np.zeros(size), np.zeros((size, size))
        rows = np.frombuffer(b64decode(self.packed), _STORED).astype(float).reshape(-1, size)
        return rows[0], rows[1:]

    def keep(self, terms: str, pull: Floats, curvature: Floats) -> None:
        self.terms = terms
        self.packed = b64encode(np.vstack([pull, curvature]).astype(_STORED).tobytes()).decode()
