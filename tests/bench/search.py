"""Search in a full store of learned summaries, and in one of ten times its size.

The text and the vectors are invented, so that filling needs no model. The rest is the product:
its indexer makes the events, its rules make the rows, and its search reads them.
"""

import asyncio
import statistics
import time
from contextlib import asynccontextmanager
from types import SimpleNamespace
from urllib.parse import urlsplit
from uuid import uuid4

import numpy as np

from crosspoll_cli.stack import LocalStack
from crosspoll_common import clock
from crosspoll_common.batch import Batch
from crosspoll_common.database import create_database, create_pool, migrate
from crosspoll_common.records import Outgoing
from crosspoll_common.rules import Job
from crosspoll_common.store import Store
from crosspoll_events.embeddings import Embedding
from crosspoll_events.envelope import new_input
from crosspoll_events.evidence import EvidenceWanted
from crosspoll_events.knowledge import DocumentOffered, Summary
from crosspoll_knowledge.indexing import Indexer
from crosspoll_knowledge.local import Models
from crosspoll_knowledge.models import pretrained
from crosspoll_knowledge.projection import project
from crosspoll_knowledge.reading import Reader
from crosspoll_knowledge.room import MEGABYTE
from crosspoll_knowledge.rules import RULES
from crosspoll_knowledge.search import search
from crosspoll_knowledge.vectors import ensure_index
from tests.bench.measure import Target
from tests.support.servers import config_for

USUAL_MB = 20
"""So that ten times as much is the default limit. With `--scale 10`, that limit is the smaller."""
USER, MODEL, WIDTH, TOPICS, QUERIES = "ana", "invented", 384, 50, 100
STORED_WITH_AN_EVENT = 130
"""Bytes: its subject, its id as a header, and JetStream's own record."""


class Invented:
    """Words as frequent as Zipf's law has them, and vectors that lie around their topics."""

    def __init__(self, vocabulary):
        self._random = random = np.random.default_rng(8)
        self._words = np.array(vocabulary)
        weights = 1 / np.arange(3, len(vocabulary) + 3)
        self._shares = np.cumsum(weights / weights.sum())
        self._topics = random.normal(size=(TOPICS, WIDTH))
        self._directions = random.normal(size=(16, WIDTH)) / 4

    def words(self, number):
        return " ".join(self._words[np.searchsorted(self._shares, self._random.random(number))])

    def summary(self):
        """2 to 4 KB."""
        sentences = range(self._random.integers(21, 40))
        return " ".join(f"The {self.words(16)}." for _ in sentences)

    async def embed(self, texts):
        random = self._random
        about = self._topics[random.integers(TOPICS)]
        vectors = about + random.normal(size=(len(texts), 16)) @ self._directions
        return [Embedding.of(MODEL, vector.tolist()) for vector in vectors]

    async def rank(self, query, texts):
        return [1.0] * len(texts)


class Filler:
    """Writes the rows that the events make, and counts what the log would hold."""

    def __init__(self, pool, invented):
        self._pool, self._invented = pool, invented
        diverted = SimpleNamespace(postgres=pool, log=self)
        self._indexer = Indexer(diverted, Reader(diverted, None), invented)
        self._batch = Batch(RULES)
        self.documents = self.counted = self.logged = 0

    async def append(self, event):
        self.logged += len(Outgoing.of(event).body) + STORED_WITH_AN_EVENT
        self._batch.changes.add(project(event), USER, event.time)

    async def fill_to(self, size):
        while self.counted < size:
            offer = await self._tell(self._offer())
            indexed = await self._indexer.run(USER, Job("", offer.origin, offer.data))
            await self._tell(indexed, offer.origin)
            self.counted += indexed.footprint
            self.documents += 1
            if self.documents % 100 == 0 or self.counted >= size:
                for statement in Store(RULES, "knowledge").statements(self._batch):
                    await self._pool.execute(*statement)
                self._batch = Batch(RULES)

    async def _tell(self, data, after=None):
        event = new_input(data, user=USER, time=clock.now(), source="knowledge", after=after)
        await self.append(event)
        return event

    def _offer(self):
        title, text = self._invented.words(7), self._invented.summary()
        return DocumentOffered(
            edition=str(uuid4()),
            document_id=uuid4().hex,
            url=f"https://paper{self.documents % 100}.example/{title.replace(' ', '-')}",
            summary=Summary(title=title, text=text, kind="web", page_digest="0" * 64),
        )


def run(folder, options):
    with LocalStack(folder) as stack:
        return asyncio.run(_run(config_for(stack.addresses), USUAL_MB * options.scale * MEGABYTE))


async def _run(config, usual):
    invented = Invented(_vocabulary(config))
    reranking = SimpleNamespace(embed=invented.embed, rank=Models(config).rank)
    queries = [invented.words(8) for _ in range(QUERIES)]
    async with (
        _store(config, "usual", invented, usual) as small,
        _store(config, "tenfold", invented, 10 * usual) as large,
    ):
        return [
            await _compare("without the reranker", (small, large), invented, queries),
            await _compare("with the reranker", (small, large), reranking, queries[:10]),
        ]


def _vocabulary(config):
    """The reranker's whole words, the commonest first. Made-up ones would slow it down."""
    from transformers import AutoTokenizer

    ids = pretrained(AutoTokenizer.from_pretrained, config.ranking_model).get_vocab()
    return [w for w in sorted(ids, key=ids.get) if len(w) > 1 and w.isascii() and w.isalpha()]


@asynccontextmanager
async def _store(config, name, invented, size):
    """In a database of its own, since a store's indexes are shared by all who are in it."""
    url = urlsplit(config.postgres_url.get_secret_value())._replace(path=f"/{name}").geturl()
    await create_database(url)
    async with await create_pool(url, 2) as pool:
        async with pool.acquire() as connection:
            await migrate(connection, "knowledge", "crosspoll_knowledge")
        filler = Filler(pool, invented)
        await filler.fill_to(size)
        await ensure_index(pool, MODEL, "learned")
        await pool.execute("VACUUM ANALYZE knowledge.passages, knowledge.documents")
        await _report_space(pool, filler)
        yield pool


async def _report_space(pool, filler):
    passages, stored = await pool.fetchrow(
        """
        SELECT count(*), pg_total_relation_size('knowledge.passages')
                       + pg_total_relation_size('knowledge.documents')
        FROM knowledge.passages
        """
    )
    print(
        f"{filler.counted / MEGABYTE:,.0f} MB counted: {filler.documents:,} summaries, "
        f"{passages:,} passages. For each counted byte, {filler.logged / filler.counted:.2f} "
        f"in the log and {stored / filler.counted:.2f} in Postgres.",
        flush=True,
    )


async def _compare(name, pools, models, queries):
    """Each query goes to both in turn, because the machine's speed drifts."""
    rounds = [
        [await _milliseconds(pool, models, query) for pool in pools]
        for query in (queries[-1], *queries)  # The first loads the model.
    ]
    small, large = map(statistics.median, zip(*rounds[1:], strict=True))
    print(f"{name}: median {small:.1f} ms, and {large:.1f} ms in ten times the store", flush=True)
    return Target(f"speed of search in ten times the store, {name}", [small / large], 0.33)


async def _milliseconds(pool, models, query):
    started = time.perf_counter()
    found = await search(pool, models, EvidenceWanted(user=USER, query=query))
    assert (len(found.evidence), found.failures) == (8, ())
    return 1_000 * (time.perf_counter() - started)
