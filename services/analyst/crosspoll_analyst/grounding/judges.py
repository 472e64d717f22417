"""The local models, and what stands in for them when they cannot be reached."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

from crosspoll_analyst.grounding.words import overlap
from crosspoll_common.errors import Problem
from crosspoll_common.local_models import LocalModels
from crosspoll_events.evidence import Entailment, Inference

T = TypeVar("T")

BATCH = 256
LEAST_OVERLAP = 0.5


class Judge:
    """For one step of one case. A model that has failed once is not waited for again."""

    def __init__(self, models: LocalModels) -> None:
        self._models = models
        self.ranks_by_words = False
        self.cannot_infer = False

    async def rank(self, query: str, texts: Sequence[str]) -> list[float]:
        if not self.ranks_by_words:
            try:
                batches = _batches(texts)
                return [s for batch in batches for s in await self._models.rank(query, batch)]
            except Problem:
                self.ranks_by_words = True
        shares = (overlap(query, text) for text in texts)
        return [share / 2 if share >= LEAST_OVERLAP else 0 for share in shares]

    async def resemble(self, query: str, texts: Sequence[str]) -> list[float]:
        """Cosines. All are 0 if there is no model to ask."""
        if texts and not self.ranks_by_words:
            with suppress(Problem):
                asked, *others = await self._models.embed([query, *texts])
                return [asked.cosine(other) or 0 for other in others]
        return [0] * len(texts)

    async def entail(self, inferences: Sequence[Inference]) -> list[Entailment] | None:
        if not self.cannot_infer:
            try:
                batches = _batches(inferences)
                return [e for batch in batches for e in await self._models.entail(batch)]
            except Problem:
                self.cannot_infer = True
        return None


def _batches(items: Sequence[T]) -> list[Sequence[T]]:
    return [items[start : start + BATCH] for start in range(0, len(items), BATCH)]
