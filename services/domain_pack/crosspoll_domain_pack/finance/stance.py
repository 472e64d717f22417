"""Whether a piece of news is good or bad for an investor: by its words, tilted by its meaning."""

import asyncio
from base64 import b64decode
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import yaml
from numpy.typing import NDArray

from crosspoll_common.local_models import LocalModels
from crosspoll_domain_pack.finance.wording import leaning
from crosspoll_events.embeddings import Embedding

Label = Literal["positive", "negative", "neutral"]
LABELS: tuple[Label, ...] = ("positive", "negative", "neutral")

NEUTRAL_WITHIN = 0.7
STRONGEST_WORDING = 1.5
MEANING_WEIGHT = 0.5
_BATCH = 256

_Matrix = NDArray[np.float64]


class Stance(NamedTuple):
    label: Label
    score: float


def stance_of(text: str, likeness: Sequence[float] = (0, 0, 0)) -> Stance:
    """`likeness` is how much more than usual it resembles the examples of each label."""
    positive, negative, neutral = likeness
    score = min(max(leaning(text), -STRONGEST_WORDING), STRONGEST_WORDING)
    score += MEANING_WEIGHT * (positive - negative)
    is_neutral = abs(score) <= NEUTRAL_WITHIN + neutral or not any(map(str.isalpha, text))
    return Stance(
        "neutral" if is_neutral else "positive" if score > 0 else "negative", round(score, 2)
    )


class StanceReader:
    """Fits a ridge regression on the examples when first used, so any embedding model will do."""

    def __init__(self, models: LocalModels) -> None:
        self._models = models
        self._heads: dict[str, tuple[_Matrix, _Matrix]] = {}

    async def read(self, texts: Sequence[str]) -> list[Stance]:
        """Raises `Problem` without the model. `stance_of` needs none."""
        if not (embeddings := await self._embed(texts)):
            return []
        if (model := embeddings[0].model) not in self._heads:
            self._heads[model] = await self._fit()
        centre, weights = self._heads[model]
        likenesses = ((_unit_vectors(embeddings) - centre) @ weights).tolist()
        return await asyncio.to_thread(lambda: list(map(stance_of, texts, likenesses)))

    async def _fit(self) -> tuple[_Matrix, _Matrix]:
        examples = _examples()
        vectors = _unit_vectors(await self._embed(list(chain(*map(examples.__getitem__, LABELS)))))
        targets = np.repeat(np.eye(len(LABELS)), [len(examples[each]) for each in LABELS], axis=0)
        centred = vectors - vectors.mean(axis=0)
        kernel = centred @ centred.T + np.eye(len(centred))
        weights = centred.T @ np.linalg.solve(kernel, targets - targets.mean(axis=0))
        return vectors.mean(axis=0), weights

    async def _embed(self, texts: Sequence[str]) -> list[Embedding]:
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        return [each for batch in batches for each in await self._models.embed(batch)]


def _examples() -> dict[Label, list[str]]:
    text = Path(__file__).with_name("stance_examples.yaml").read_text("utf-8")
    return dict(yaml.safe_load(text))


def _unit_vectors(embeddings: Sequence[Embedding]) -> _Matrix:
    rows = np.array([np.frombuffer(b64decode(each.vector), np.int8) for each in embeddings], float)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)
    return rows
