"""The local models, in this process, and the look-ups by which other services reach them."""

import asyncio
from collections.abc import Sequence
from functools import partial

from nats.aio.client import Client

from crosspoll_common.config import Config
from crosspoll_common.local_models import PATIENCE_SECONDS
from crosspoll_common.lookups import serve
from crosspoll_events.embeddings import EMBED_SUBJECT, Embedding, TextsToEmbed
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
from crosspoll_knowledge.embedding import Embedder
from crosspoll_knowledge.models import LONGEST_TEXT, LazyModel, pretrained
from crosspoll_knowledge.pairs import Judge, Pair, Ranker

DOWNLOAD_PATIENCE_SECONDS = PATIENCE_SECONDS - 10
"""Whoever asked is still listening when this runs out, and so learns why."""


class Models:
    def __init__(self, config: Config) -> None:
        patience = DOWNLOAD_PATIENCE_SECONDS
        self._embedder = Embedder(config.embedding_model, patience)
        self._ranker = LazyModel(config.ranking_model, partial(pretrained, Ranker), patience)
        self._judge = LazyModel(config.entailment_model, partial(pretrained, Judge), patience)

    async def embed(self, texts: Sequence[str]) -> Sequence[Embedding]:
        return (await self._embedder.embed(TextsToEmbed(texts=tuple(texts)))).embeddings

    async def rank(self, query: str, texts: Sequence[str]) -> Sequence[float]:
        pairs = [_pair(query, text) for text in texts]
        return await self._ranker.run(Ranker.rank, pairs, _length)

    async def entail(self, inferences: Sequence[Inference]) -> Sequence[Entailment]:
        pairs = [_pair(each.premise, each.hypothesis) for each in inferences]
        return await self._judge.run(Judge.judge, pairs, _length)

    async def serve(self, client: Client) -> None:
        async def rank(wanted: TextsToRank) -> Ranking:
            return Ranking(scores=tuple(await self.rank(wanted.query, wanted.texts)))

        async def entail(wanted: InferencesToJudge) -> Entailments:
            return Entailments(entailments=tuple(await self.entail(wanted.inferences)))

        async with asyncio.TaskGroup() as group:
            group.create_task(serve(client, EMBED_SUBJECT, TextsToEmbed, self._embedder.embed))
            group.create_task(serve(client, RANK_SUBJECT, TextsToRank, rank))
            group.create_task(serve(client, ENTAIL_SUBJECT, InferencesToJudge, entail))


def _pair(first: str, second: str) -> Pair:
    return first[:LONGEST_TEXT], second[:LONGEST_TEXT]


def _length(pair: Pair) -> int:
    return sum(map(len, pair))
