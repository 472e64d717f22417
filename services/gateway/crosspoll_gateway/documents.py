"""Offering a document to the knowledge service, and hearing whether it could be read."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from uuid import uuid4

import asyncpg
from fastapi import HTTPException

from crosspoll_client.knowledge import READ_PATIENCE_SECONDS, AddedDocument
from crosspoll_client.models import MAX_UPLOAD_BYTES
from crosspoll_common.documents import digest_of
from crosspoll_common.errors import Problem
from crosspoll_events.envelope import Envelope
from crosspoll_events.knowledge import (
    ORIGINALS,
    DocumentFoundUnchanged,
    DocumentIndexed,
    DocumentOffered,
    DocumentRefused,
    DocumentRemoved,
)
from crosspoll_gateway.access import Caller
from crosspoll_gateway.inbox import submit, taken_in
from crosspoll_gateway.results import first_result

MOST_PASSAGES = 500_000

Result = DocumentIndexed | DocumentFoundUnchanged | DocumentRefused


class StoreFull(Problem):
    pass


def id_of(caller: Caller, url: str) -> str:
    return caller.resources.secrets.name(caller.user, "document", url)


def check_size(size: int) -> None:
    if not size:
        raise Problem("It is empty.")
    if size > MAX_UPLOAD_BYTES:
        raise Problem(f"It is over {MAX_UPLOAD_BYTES >> 20} MB. Add it in parts.")


async def inside(caller: Caller, folder: str) -> list[asyncpg.Record]:
    return await caller.resources.postgres.fetch(
        """
        SELECT id, edition, url, digest, local_only, published_at, held_since
        FROM knowledge.documents_v1 WHERE user_id = $1 AND starts_with(url, $2)
        """,
        *(caller.user, f"{folder.removesuffix('/')}/"),
    )


async def held(caller: Caller, document_id: str) -> asyncpg.Record | None:
    return await caller.resources.postgres.fetchrow(
        "SELECT * FROM knowledge.documents_v1 WHERE user_id = $1 AND id = $2",
        *(caller.user, document_id),
    )


async def add(
    caller: Caller,
    url: str,
    content: bytes | None,
    *,
    published_at: datetime | None,
    local_only: bool | None,
    folder: str = "",
    private_if_new: bool = False,
) -> AddedDocument:
    """Its id follows from its URL, so adding it again replaces it."""
    resources, user = caller.resources, caller.user
    document_id = id_of(caller, url)
    before = await held(caller, document_id)
    if local_only is None:  # Forgetting the flag must not hand a private text to a hosted model.
        local_only = (
            before["local_only"] if before else private_if_new or await is_private(caller, folder)
        )
    offer = DocumentOffered(
        edition=str(uuid4()),
        document_id=document_id,
        url=url,
        digest="" if content is None else digest_of(content),
        folder=folder or (before["folder"] if before else ""),
        published_at=in_utc(published_at),
        local_only=bool(local_only),
        trusted=caller.operator,
    )
    if before and _is_nothing_new(offer, before):
        return AddedDocument.model_validate({**before, "outcome": "unchanged"})
    if not before or before["origin"] == "learned":
        await _check_room(caller)
    if content is not None:
        await resources.documents.put(user, ORIGINALS + offer.edition, content)
    result = await _read_now(caller, offer)
    after = await held(caller, document_id)  # At once: a rebuild that began later would hide it.
    if content is not None:
        await resources.documents.delete(user, ORIGINALS + offer.edition, offer.digest)
    if isinstance(result, DocumentRefused):
        raise Problem(result.problem)
    if not after:
        raise HTTPException(409, "It was removed while it was being added. Add it again.")
    changed = "updated" if before else "added"
    outcome = changed if isinstance(result, DocumentIndexed) else "unchanged"
    return AddedDocument.model_validate({**after, "outcome": outcome})


async def remove(caller: Caller, *removed: asyncpg.Record) -> None:
    sequence = 0
    for row in removed:
        data = DocumentRemoved(document_id=row["id"], edition=row["edition"])
        sequence = await submit(caller.resources, caller.user, data)
    await taken_in(caller.resources, "knowledge", caller.user, sequence)


def in_utc(instant: datetime | None) -> datetime | None:
    if instant and not 1 < instant.year < 9999:
        raise Problem("That date is out of range. Give one such as 2026-03-17.")
    return instant and instant.astimezone(UTC)


def _is_nothing_new(offer: DocumentOffered, before: asyncpg.Record) -> bool:
    same = (offer.digest, offer.local_only) == (before["digest"], before["local_only"])
    return same and offer.published_at in (None, before["published_at"])


async def is_private(caller: Caller, folder: str) -> bool:
    query = """
        SELECT bool_or(local_only) FROM knowledge.documents_v1 WHERE user_id = $1 AND folder = $2
    """
    return bool(folder and await caller.resources.postgres.fetchval(query, caller.user, folder))


async def _check_room(caller: Caller) -> None:
    query = """
        SELECT coalesce(sum(passages), 0) FROM knowledge.documents_v1
        WHERE user_id = $1 AND origin = 'own'
    """
    if await caller.resources.postgres.fetchval(query, caller.user) >= MOST_PASSAGES:
        raise StoreFull(f"You hold {MOST_PASSAGES:,} passages, the limit. Remove a document first.")


async def _read_now(caller: Caller, offer: DocumentOffered) -> Result:
    resources, user = caller.resources, caller.user
    sequence = await submit(resources, user, offer)
    with suppress(TimeoutError):
        async with asyncio.timeout(READ_PATIENCE_SECONDS):
            if await is_running(caller) or await taken_in(resources, "knowledge", user, sequence):
                sequence, result = await _result(caller, offer, sequence)
                if await taken_in(resources, "knowledge", user, sequence):
                    return result
    message = "It is noted, but the knowledge service has not read it yet. Is that running?"
    raise HTTPException(504, message)


async def is_running(caller: Caller) -> bool:
    query = "SELECT bool_or(owner IS NOT NULL) FROM knowledge.progress_v1"
    return bool(await caller.resources.postgres.fetchval(query))


async def _result(caller: Caller, offer: DocumentOffered, offered_at: int) -> tuple[int, Result]:
    """Of this offer, or of a later one that took its place."""
    kinds = (DocumentOffered, DocumentIndexed, DocumentFoundUnchanged, DocumentRefused)
    edition = offer.edition

    def pick(event: Envelope) -> Result | None:
        nonlocal edition
        data = event.data
        if isinstance(data, DocumentOffered) and data.document_id == offer.document_id:
            edition = data.edition
        return data if isinstance(data, Result) and data.edition == edition else None

    return await first_result(caller, kinds, offered_at, pick)
