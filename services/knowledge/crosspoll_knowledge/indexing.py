"""The worker: reads what was offered, embeds it, and logs its passages."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

import asyncpg

from crosspoll_common import clock
from crosspoll_common.documents import digest_of
from crosspoll_common.errors import Problem
from crosspoll_common.local_models import LocalModels
from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_events.envelope import Event, new_input
from crosspoll_events.knowledge import (
    DocumentFoundUnchanged,
    DocumentIndexed,
    DocumentOffered,
    DocumentPassage,
    DocumentRefused,
    PassagesRead,
)
from crosspoll_knowledge.evicting import footprint
from crosspoll_knowledge.projection import context_of, dimensions_of, in_context
from crosspoll_knowledge.reading import Reader
from crosspoll_knowledge.texts import Text, cut, one_line

DEADLINE_SECONDS = 3_600
PASSAGES_AN_EVENT = 32
"""At their longest, they fit the smallest message that a NATS server allows by default."""


class Indexer:
    def __init__(self, resources: Resources, reader: Reader, models: LocalModels) -> None:
        self._resources, self._reader, self._models = resources, reader, models
        self._turn = asyncio.Lock()  # A question then waits behind one batch, however many files.

    async def run(self, user: str, job: Job) -> Event:
        offer = job.request
        assert isinstance(offer, DocumentOffered)
        edition, document_id = offer.edition, offer.document_id
        try:
            text = await self._reader.read(user, offer)
            passages = await asyncio.to_thread(cut, text.body)
        except Problem as problem:
            return DocumentRefused(edition=edition, document_id=document_id, problem=str(problem))
        indexed = _described(offer, text, passages)
        held = await self._resources.postgres.fetchrow(
            "SELECT * FROM knowledge.documents WHERE user_id = $1 AND document_id = $2",
            *(user, document_id),
        )
        if held and _adds_nothing(indexed, held):
            return DocumentFoundUnchanged(edition=edition, document_id=document_id)
        width = await self._log_passages(user, job, indexed, passages)
        return indexed.model_copy(
            update={
                "replaces": held["id"] if held else "",
                "footprint": footprint(indexed, width) if offer.summary else 0,
            }
        )

    async def _log_passages(
        self, user: str, job: Job, document: DocumentIndexed, passages: Sequence[DocumentPassage]
    ) -> int | None:
        """Returns their vectors' width. Without the model, `upkeep` embeds them when it can."""
        can_embed, width = True, None
        for first in range(0, len(passages), PASSAGES_AN_EVENT):
            some = passages[first : first + PASSAGES_AN_EVENT]
            if can_embed:
                some = await self._embedded(document.title, some)
                can_embed = some[0].embedding is not None
                width = len(dimensions_of(some[0].embedding)) if some[0].embedding else width
            read = PassagesRead(
                edition=document.edition,
                title=document.title,
                first=first,
                passages=tuple(some),
                origin=document.origin,
            )
            await self._resources.log.append(
                new_input(read, user=user, time=clock.now(), source="knowledge", after=job.origin)
            )
        return width

    async def _embedded(
        self, title: str, passages: Sequence[DocumentPassage]
    ) -> Sequence[DocumentPassage]:
        texts = [in_context(context_of(title, each.heading), each.text) for each in passages]
        with suppress(Problem):
            async with self._turn:
                embeddings = await self._models.embed(texts)
            return [
                passage.model_copy(update={"embedding": embedding})
                for passage, embedding in zip(passages, embeddings, strict=True)
            ]
        return passages


def _described(
    offer: DocumentOffered, text: Text, passages: Sequence[DocumentPassage]
) -> DocumentIndexed:
    indexed = DocumentIndexed(
        edition=offer.edition,
        document_id=offer.document_id,
        title=one_line(text.title) or _name_in(offer.url),
        url=offer.url,
        digest=offer.digest or digest_of(text.body.encode(errors="replace")),
        size=len("\n".join(passage.text for passage in passages).encode()),
        passages=len(passages),
        publisher=(urlsplit(offer.url).hostname or "").removeprefix("www."),
        folder=offer.folder,
        published_at=offer.published_at or text.published_at,
        local_only=offer.local_only,
        warnings=text.warnings,
    )
    if not (summary := offer.summary):
        return indexed
    return indexed.model_copy(
        update={
            "origin": "learned",
            "digest": summary.page_digest,
            "summary_kind": summary.kind,
            "pack": summary.pack,
            "topic": one_line(summary.topic),
        }
    )


def _adds_nothing(new: DocumentIndexed, held: asyncpg.Record) -> bool:
    if new.origin == "learned":  # Even with the same text, it has just been read, and is fresh.
        return bool(held["origin"] == "own")
    compared = ("origin", "digest", "title", "published_at", "local_only")
    return all(held[name] == getattr(new, name) for name in compared)


def _name_in(url: str) -> str:
    parts = urlsplit(url)
    name = PurePosixPath(unquote(parts.path)).stem.replace("_", " ")
    return one_line(name) or parts.hostname or "Untitled"
