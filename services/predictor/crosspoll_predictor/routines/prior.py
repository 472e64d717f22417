"""What signals mean for people in general: a network with one hidden layer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Self

import numpy as np

from crosspoll_predictor.routines.signals import Signals
from crosspoll_predictor.routines.units import Floats


@dataclass(frozen=True)
class Prior:
    names: tuple[str, ...]
    centre: Floats
    scale: Floats
    direct: Floats
    inner: Floats
    inner_bias: Floats
    outer: Floats
    bias: float

    def opinion(self, signals: Signals) -> tuple[Floats, Floats]:
        """The log odds, and the signals on a common scale."""
        assert signals.names == self.names, "The signals changed: run `python -m tools.routines`."
        scaled = (signals.values - self.centre) / self.scale
        hidden = np.tanh(scaled @ self.inner + self.inner_bias)
        return hidden @ self.outer + scaled @ self.direct + self.bias, scaled

    @cached_property
    def digest(self) -> str:
        return sha256(self.inner.astype("<f8").tobytes()).hexdigest()[:12]

    def rows(self) -> Iterator[tuple[str, Floats]]:
        yield "outer", np.append(self.bias, self.outer)
        yield "inner bias", self.inner_bias
        columns = np.column_stack([self.centre, self.scale, self.direct, self.inner])
        yield from zip(self.names, columns, strict=True)

    @classmethod
    def parse(cls, table: str) -> Self:
        """From its `rows`, each written `label: numbers;`."""
        rows = [row.strip().split(":") for row in table.split(";")[:-1]]
        outer, inner_bias, *signals = (np.array(row.split(), dtype=float) for _, row in rows)
        columns = np.array(signals)
        return cls(
            names=tuple(label for label, _ in rows[2:]),
            centre=columns[:, 0],
            scale=columns[:, 1],
            direct=columns[:, 2],
            inner=columns[:, 3:].copy(),
            inner_bias=inner_bias,
            outer=outer[1:],
            bias=float(outer[0]),
        )
