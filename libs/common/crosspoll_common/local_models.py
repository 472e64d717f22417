"""The small models that the knowledge service runs, as any other service reaches them."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from nats.aio.client import Client

from crosspoll_common.lookups import look_up
from crosspoll_events.embeddings import EMBED_SUBJECT, Embedding, Embeddings, TextsToEmbed
from crosspoll_events.evidence import (
    ENTAIL_SUBJECT,
    RANK_SUBJECT,
    Entailment,
    Entailments,
    Inference,
    InferencesToJudge,
    Ranking,
    TextsToRank,
)
from crosspoll_events.model import Model

A = TypeVar("A", bound=Model)

PATIENCE_SECONDS = 120
"""The first call downloads the model."""


class LocalModels(Protocol):
    """Each takes up to 256 items, answers in their order, and raises `Problem` if it cannot."""

    async def embed(self, texts: Sequence[str]) -> Sequence[Embedding]: ...

    async def rank(self, query: str, texts: Sequence[str]) -> Sequence[float]:
        """How well each answers the query, from 0 to 1."""

    async def entail(self, inferences: Sequence[Inference]) -> Sequence[Entailment]: ...


class ModelsOverNats:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def embed(self, texts: Sequence[str]) -> Sequence[Embedding]:
        wanted = TextsToEmbed(texts=tuple(texts))
        return (await self._ask(EMBED_SUBJECT, wanted, Embeddings)).embeddings if texts else ()

    async def rank(self, query: str, texts: Sequence[str]) -> Sequence[float]:
        wanted = TextsToRank(query=query, texts=tuple(texts))
        return (await self._ask(RANK_SUBJECT, wanted, Ranking)).scores if texts else ()

    async def entail(self, inferences: Sequence[Inference]) -> Sequence[Entailment]:
        if not inferences:
            return ()
        wanted = InferencesToJudge(inferences=tuple(inferences))
        return (await self._ask(ENTAIL_SUBJECT, wanted, Entailments)).entailments

    async def _ask(self, subject: str, question: Model, answer: type[A]) -> A:
        return await look_up(
            self._client,
            subject,
            question,
            answer,
            seconds=PATIENCE_SECONDS,
            of="knowledge",
            wait_for_it=True,
        )
