"""Hybrid search: by words and by meaning, fused, then reranked. Either half can stand alone."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence, Set
from contextlib import asynccontextmanager
from datetime import datetime

import asyncpg

from crosspoll_common import clock
from crosspoll_common.database import Pool
from crosspoll_common.errors import Problem
from crosspoll_common.local_models import LocalModels
from crosspoll_events.evidence import Evidence, EvidenceWanted, FailedSource, Found
from crosspoll_events.knowledge import DocumentOrigin
from crosspoll_events.settings import LearningSettings
from crosspoll_events.trust import Trust, TrustKnown, TrustWanted
from crosspoll_knowledge import passages, vectors
from crosspoll_knowledge.holdings import freshness_of, settings_of
from crosspoll_knowledge.passages import Candidate
from crosspoll_knowledge.projection import in_context
from crosspoll_knowledge.trust.lookup import trust_in

LONGEST_QUERY = 1_000
RERANKED = 20
FUSION_DAMPING = 60  # That of Cormack, Clarke and Büttcher's reciprocal rank fusion.
MODEL_PATIENCE_SECONDS = 50
"""For each of the two, so that both end before whoever asked gives up."""


async def search(pool: Pool, models: LocalModels, wanted: EvidenceWanted) -> Found:
    user, as_of = wanted.user, wanted.as_of
    query = wanted.query.replace("\0", " ").strip()[:LONGEST_QUERY]
    if not (shelves := await passages.shelves(pool, user, vectors.COMPARED_ONE_BY_ONE + 1)):
        return Found()
    failures: list[FailedSource] = []
    pinned = await passages.notes_about(pool, user, wanted.about, as_of) if wanted.about else []
    rankings: dict[DocumentOrigin, list[list[Candidate]]] = {"own": [], "learned": []}
    if query:
        for shelf in shelves:
            rankings[shelf.origin].append(await passages.matching(pool, shelf, query, as_of))
        async with _optional("search by meaning", failures):
            [meaning] = await models.embed([query])
            for shelf in shelves:
                rankings[shelf.origin].append(await vectors.nearest(pool, shelf, meaning, as_of))
    notes, places = {note.key for note in pinned}, max(RERANKED, wanted.limit)
    # The person's own have all the places that they would have if nothing had been learned.
    own = [each for each in fused(rankings["own"]) if each.key not in notes][:places]
    learned = fused(rankings["learned"])[: max(places // 2, places - len(own))]
    found = [*pinned, *own, *learned]
    scores: Sequence[float] = [each.overlap for each in found]
    if query and found:
        async with _optional("reranker", failures):
            texts = [in_context(each.context, each.text) for each in found]
            scores = await models.rank(query, texts)
    sources = await _sources(pool, wanted, {each.edition for each in found})
    evidence = [
        sources[each.edition].model_copy(
            update={"text": each.text, "relevance": score, "pinned": each.key in notes}
        )
        for each, score in zip(found, scores, strict=True)
        if each.edition in sources  # Unless it was removed meanwhile.
    ]
    whole = {e.url for e in evidence if e.is_own}  # A summary of one of those adds nothing.
    others = (e for e in evidence if not e.pinned and (e.is_own or e.url not in whole))
    best = sorted(others, key=lambda e: -e.worth)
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


async def _sources(pool: Pool, wanted: EvidenceWanted, editions: Set[str]) -> dict[str, Evidence]:
    """For each edition, all that a passage of it needs to be evidence, except its text."""
    user, now = wanted.user, wanted.as_of or clock.now()
    documents = await passages.documents(pool, user, editions)
    settings = await settings_of(pool, user)
    judged = {row["publisher"] for row in documents.values() if row["origin"] == "learned"}
    known = TrustKnown()
    if judged and settings.steer:
        known = await trust_in(pool, TrustWanted(user=user, publishers=tuple(judged)))
    return {edition: _source(row, known, now, settings) for edition, row in documents.items()}


def _source(
    document: asyncpg.Record, known: TrustKnown, now: datetime, settings: LearningSettings
) -> Evidence:
    fresh = freshness_of(document, now, settings)
    record = known.trust.get(document["publisher"]) if document["origin"] == "learned" else None
    return Evidence(
        kind=document["summary_kind"] or document["kind"],
        title=document["title"],
        url=document["url"],
        text="",
        publisher=document["publisher"],
        document_id=document["id"],
        published_at=document["published_at"],
        held_since=document["held_since"],
        local_only=document["local_only"],
        trust=record or Trust(),
        freshness=fresh,
        stale=fresh is not None and fresh < settings.stale_below,
    )
