"""Hybrid search: by words and by meaning, fused, then reranked. Either half can stand alone."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import asyncpg

from crosspoll_common.database import Pool
from crosspoll_common.errors import Problem
from crosspoll_common.local_models import LocalModels
from crosspoll_events.evidence import Evidence, EvidenceWanted, FailedSource, Found
from crosspoll_knowledge import passages, vectors
from crosspoll_knowledge.passages import Candidate
from crosspoll_knowledge.projection import in_context

LONGEST_QUERY = 1_000
RERANKED = 20
FUSION_DAMPING = 60  # That of Cormack, Clarke and Büttcher's reciprocal rank fusion.
MODEL_PATIENCE_SECONDS = 50
"""For each of the two, so that both end before whoever asked gives up."""


async def search(pool: Pool, models: LocalModels, wanted: EvidenceWanted) -> Found:
    user, as_of = wanted.user, wanted.as_of
    query = wanted.query.replace("\0", " ").strip()[:LONGEST_QUERY]
    if not (among := await passages.count(pool, user, up_to=vectors.COMPARED_ONE_BY_ONE + 1)):
        return Found()
    failures: list[FailedSource] = []
    pinned = await passages.notes_about(pool, user, wanted.about, as_of) if wanted.about else []
    rankings = []
    if query:
        rankings.append(await passages.matching(pool, user, query, as_of, among=among))
        async with _optional("search by meaning", failures):
            [meaning] = await models.embed([query])
            rankings.append(await vectors.nearest(pool, user, meaning, as_of, among=among))
    notes = {note.key for note in pinned}
    others = [each for each in fused(rankings) if each.key not in notes]
    found = [*pinned, *others[: max(RERANKED, wanted.limit)]]
    scores: Sequence[float] = [each.overlap for each in found]
    if query and found:
        async with _optional("reranker", failures):
            texts = [in_context(each.context, each.text) for each in found]
            scores = await models.rank(query, texts)
    documents = await passages.documents(pool, user, {each.edition for each in found})
    evidence = [
        _evidence(each, documents[each.edition], score, pinned=each.key in notes)
        for each, score in zip(found, scores, strict=True)
        if each.edition in documents  # Unless it was removed meanwhile.
    ]
    best = sorted((e for e in evidence if not e.pinned), key=lambda e: -e.relevance)
    chosen = (*(e for e in evidence if e.pinned), *best[: wanted.limit])
    return Found(evidence=chosen, failures=tuple(failures))


def fused(rankings: Sequence[Sequence[Candidate]]) -> list[Candidate]:
    """By place alone, since the scores of two kinds of search cannot be compared."""
    first: dict[tuple[str, int], Candidate] = {}
    scores: dict[tuple[str, int], float] = defaultdict(float)
    for ranking in rankings:
        for place, candidate in enumerate(ranking, 1):
            first.setdefault(candidate.key, candidate)
            scores[candidate.key] += 1 / (FUSION_DAMPING + place)
    leaders = {each.key for ranking in rankings for each in ranking[: RERANKED // 4]}
    # What only one kind of search can find would lose to all that both find half-heartedly.
    return sorted(first.values(), key=lambda each: (each.key not in leaders, -scores[each.key]))


@asynccontextmanager
async def _optional(part: str, failures: list[FailedSource]) -> AsyncIterator[None]:
    source = f"knowledge store's {part}"
    try:
        async with asyncio.timeout(MODEL_PATIENCE_SECONDS):
            yield
    except Problem as problem:
        failures.append(FailedSource(source=source, problem=str(problem)))
    except TimeoutError:
        slow = "Its model is still being downloaded or loaded."
        failures.append(FailedSource(source=source, problem=slow))


def _evidence(passage: Candidate, document: asyncpg.Record, score: float, pinned: bool) -> Evidence:
    return Evidence(
        kind=document["kind"],
        title=document["title"],
        url=document["url"],
        text=passage.text,
        document_id=document["document_id"],
        published_at=document["published_at"],
        held_since=document["time"],
        local_only=document["local_only"],
        pinned=pinned,
        relevance=score,
    )
