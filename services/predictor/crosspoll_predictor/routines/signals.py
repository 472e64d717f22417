"""Named numbers that bear on a forecast."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from crosspoll_predictor.routines.history import History
from crosspoll_predictor.routines.units import DAY, WEEK, Flags, Floats, Ints

Signal = tuple[str, Floats | Ints | Flags | float]


@dataclass(frozen=True)
class Signals:
    names: tuple[str, ...]
    values: Floats
    """The last axis runs over `names`."""

    @classmethod
    def of(cls, shape: tuple[int, ...], signals: Sequence[Signal]) -> Self:
        values = np.empty((*shape, len(signals)))
        for column, (_, value) in enumerate(signals):
            values[..., column] = value
        return cls(tuple(name for name, _ in signals), values)

    def __getitem__(self, name: str) -> Floats:
        return self.values[..., self.names.index(name)]


def regularity(history: History, moment: Ints) -> Iterator[Signal]:
    """How closely this person's life repeats itself, and whether it still does."""
    usually, lately = history.regularity(WEEK, moment, [3 * WEEK, 2 * DAY])
    [daily] = history.regularity(DAY, moment, [2 * WEEK])
    yield "weeks repeat", log_odds(usually)
    yield "weeks repeat lately", log_odds(lately)
    yield "days repeat", log_odds(daily)


def share(
    weights: Floats | Flags, hits: Floats | Flags, prior: Floats | float, strength: float
) -> Floats:
    """The weighted share of hits along the last axis, as if `strength` more had gone by `prior`."""
    trials = weights.astype(np.float32, copy=False)
    found: Floats = np.vecdot(trials, hits.astype(np.float32, copy=False))
    shares: Floats = (found + strength * prior) / (trials.sum(-1) + strength)
    return shares


def log_odds(probability: Floats) -> Floats:
    odds: Floats = np.log((probability + 0.002) / (1.002 - probability))
    return odds
