"""Adding, listing, searching and removing documents."""

from typing import Annotated
from urllib.parse import quote, urlsplit

import asyncpg
from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import AwareDatetime

from crosspoll_client.insights import Insight
from crosspoll_client.knowledge import (
    SEARCH_PATIENCE_SECONDS,
    AddedDocument,
    Document,
    KnowledgeQuery,
    LearnedDocuments,
    NewPage,
    WholeDocument,
)
from crosspoll_common.addresses import page_address
from crosspoll_common.errors import Problem
from crosspoll_common.lookups import look_up
from crosspoll_events.evidence import KNOWLEDGE_SUBJECT, EvidenceWanted, Found
from crosspoll_gateway import documents, learned_documents
from crosspoll_gateway.access import Caller, Signed
from crosspoll_gateway.folders import watches
from crosspoll_gateway.routes import folders

routes = APIRouter(tags=["knowledge"])
routes.include_router(folders.routes)  # First, or "folders" would pass for a document's id.

_PRINTABLE = r"^\P{C}*$"


async def _own_document(caller: Signed, document_id: str) -> asyncpg.Record:
    if document_id.isprintable() and (row := await documents.held(caller, document_id)):
        return row
    raise HTTPException(404, "There is no such document. `crosspoll knowledge list` shows them.")


OwnDocument = Annotated[asyncpg.Record, Depends(_own_document)]


@routes.get("/knowledge")
async def list_documents(caller: Signed) -> list[Document]:
    """The person's own, the newest first."""
    rows = await caller.resources.postgres.fetch(
        """
        SELECT * FROM knowledge.documents_v1
        WHERE user_id = $1 AND origin = 'own' ORDER BY held_since DESC
        """,
        caller.user,
    )
    return await learned_documents.described(caller, rows)


@routes.get("/knowledge/learned")
async def list_learned_documents(
    caller: Signed,
    limit: Annotated[int, Query(ge=1, le=1_000)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    named: Annotated[str | None, Query(max_length=4_000, pattern=_PRINTABLE)] = None,
) -> LearnedDocuments:
    """What learning has gathered. `named` is an id, a URL or a title."""
    return await learned_documents.page(caller, limit, offset, named)


@routes.delete("/knowledge/learned", status_code=204)
async def remove_learned_documents(caller: Signed) -> None:
    """All of them. The person's own stay."""
    await learned_documents.clear(caller)


@routes.post(
    "/knowledge/files",
    status_code=201,
    openapi_extra={"requestBody": {"content": {"application/octet-stream": {}}, "required": True}},
)
async def add_file(
    caller: Signed,
    request: Request,
    url: Annotated[str, Query(min_length=1, max_length=4_000, pattern=_PRINTABLE)],
    folder: Annotated[str, Query(max_length=4_000, pattern=_PRINTABLE)] = "",
    published_at: Annotated[AwareDatetime | None, Query(alias="publishedAt")] = None,
    local_only: Annotated[bool | None, Query(alias="localOnly")] = None,
) -> AddedDocument:
    """Answers once it can be found. It replaces the file with that `url`, or bare name."""
    documents.check_size(len(content := await request.body()))
    url = url if url.startswith("file:///") else f"file:///{quote(url.lstrip('/'))}"
    added = await documents.add(
        caller,
        url,
        content,
        published_at=published_at,
        local_only=local_only,
        folder=folder,
        private_if_new=await watches.is_private(caller, url),
    )
    await watches.include(caller, added.id)
    return added


@routes.post("/knowledge/pages", status_code=201)
async def add_page(caller: Signed, new: NewPage) -> AddedDocument:
    """Fetch it now. Answers once it can be found."""
    return await documents.add(
        caller, _address(new.url), None, published_at=new.published_at, local_only=new.local_only
    )


@routes.post("/knowledge/searches")
async def search_documents(caller: Signed, asked: KnowledgeQuery) -> Found:
    """The best passages, word for word, each with its relevance."""
    wanted = EvidenceWanted(
        user=caller.user, query=asked.query, as_of=documents.in_utc(asked.as_of), limit=asked.limit
    )
    return await look_up(
        caller.resources.log.nats,
        KNOWLEDGE_SUBJECT,
        wanted,
        Found,
        seconds=SEARCH_PATIENCE_SECONDS,
        of="knowledge",
    )


@routes.get("/knowledge/{document_id}")
async def show_document(caller: Signed, document: OwnDocument) -> WholeDocument:
    rows = await caller.resources.postgres.fetch(
        """
        SELECT text FROM knowledge.passages_v1
        WHERE user_id = $1 AND edition = $2 AND place < $3 ORDER BY place
        """,
        *(caller.user, document["edition"], document["passages"]),
    )
    [facts] = await learned_documents.described(caller, [document])
    return WholeDocument(**dict(facts), text="\n\n".join(row["text"] for row in rows))


@routes.delete("/knowledge/{document_id}", status_code=204)
async def remove_document(caller: Signed, document: OwnDocument) -> None:
    """It can no longer be found, and is erased from the log soon after."""
    await watches.exclude(caller, document)
    # A watch may just have read it anew.
    await documents.remove(caller, await documents.held(caller, document["id"]) or document)


async def insights(caller: Caller) -> list[Insight]:
    store = await learned_documents.measure(caller)
    if not store.total:
        return []
    text = (
        f"Answers can quote {store.total:,} gathered page{'s' * (store.total != 1)}: "
        f"{store.megabytes:,.2f} of {store.most_megabytes:g} MB, {store.stale:,} stale."
    )
    return [Insight(kind="store", text=text, undo="crosspoll knowledge remove --learned")]


def _address(text: str) -> str:
    if not (url := page_address(text.strip().strip("<>\"'"))):
        raise Problem("That is not a page's address. Give a URL that starts https://.")
    if (parts := urlsplit(url)).username or parts.password:
        raise Problem("A page's address is shown wherever it is cited. Leave the password out.")
    return url
