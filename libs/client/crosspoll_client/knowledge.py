"""The knowledge store: a person's documents and notes."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from crosspoll_client.fields import Request, Text
from crosspoll_client.transport import Transport, segment
from crosspoll_events.evidence import Found
from crosspoll_events.knowledge import DocumentOrigin
from crosspoll_events.model import Model

READ_PATIENCE_SECONDS = 900
SEARCH_PATIENCE_SECONDS = 120
_MARGIN_SECONDS = 30  # So that it is the gateway that gives up, and says why.


class Document(Model):
    id: str
    kind: Literal["document", "note"]
    origin: DocumentOrigin
    title: str
    url: str
    folder: str
    """The URL of the folder with which it was added."""
    size: int
    """Of its text, in bytes."""
    passages: int
    published_at: AwareDatetime | None
    held_since: AwareDatetime
    local_only: bool
    warnings: tuple[str, ...]
    site: str = ""
    topic: str = ""
    freshness: float | None = None
    """From 1 down towards 0. Only a learned document has one, or a site or a topic."""
    stale: bool = False


class LearnedDocuments(Model):
    total: int
    documents: tuple[Document, ...]
    """One page of them, the newest first."""


class UnreadableFile(Model):
    path: str
    problem: str


class WatchedFolder(Model):
    id: str
    url: str
    path: str
    state: Literal["starting", "watching", "troubled", "paused"]
    problems: tuple[str, ...]
    local_only: bool
    documents: int
    excluded: int
    """How many of its files stay out, because the person removed them."""
    unreadable: tuple[UnreadableFile, ...]


class NewFolder(Request):
    url: Annotated[str, Field(max_length=4_000, pattern=r"^file:///\P{C}*$")]
    local_only: bool | None = None
    """Left out, it is local-only if it was, or if any of its documents is."""


class AddedDocument(Document):
    outcome: Literal["added", "updated", "unchanged"]


class WholeDocument(Document):
    text: str


class NewPage(Request):
    url: Annotated[str, Field(max_length=2_000)]
    published_at: AwareDatetime | None = None
    local_only: bool | None = None
    """Left out, a page that is held already stays as it was."""


class KnowledgeQuery(Request):
    query: Text
    as_of: AwareDatetime | None = None
    limit: Annotated[int, Field(ge=1, le=40)] = 8


class KnowledgeApi(Transport):
    def documents(self) -> list[Document]:
        """The person's own, the newest first."""
        return [Document.model_validate(each) for each in self.call("GET", "/knowledge")]

    def learned_documents(
        self, *, limit: int = 50, offset: int = 0, named: str | None = None
    ) -> LearnedDocuments:
        """`named` is an id, a URL or a title."""
        params = {"limit": limit, "offset": offset, "named": named}
        page = self.call("GET", "/knowledge/learned", params=params)
        return LearnedDocuments.model_validate(page)

    def remove_learned_documents(self) -> None:
        self.call("DELETE", "/knowledge/learned", timeout=READ_PATIENCE_SECONDS)

    def watched_folders(self) -> list[WatchedFolder]:
        folders = self.call("GET", "/knowledge/folders")
        return [WatchedFolder.model_validate(each) for each in folders]

    def watch_folder(self, url: str, *, local_only: bool | None = None) -> WatchedFolder:
        """`url` is the `file://` URL of a folder on the server. Its files follow shortly."""
        body = {"url": url, "localOnly": local_only}
        return WatchedFolder.model_validate(self.call("POST", "/knowledge/folders", json=body))

    def unwatch_folder(self, watch_id: str) -> None:
        """Its documents stay."""
        self.call("DELETE", f"/knowledge/folders/{segment(watch_id)}")

    def document(self, document_id: str) -> WholeDocument:
        return WholeDocument.model_validate(self.call("GET", f"/knowledge/{segment(document_id)}"))

    def add_document(
        self,
        url: str,
        content: bytes,
        *,
        folder: str | None = None,
        published_at: datetime | None = None,
        local_only: bool | None = None,
    ) -> AddedDocument:
        """Returns once it can be found. `url` is a `file://` URL, or only the file's name."""
        date = published_at and published_at.isoformat()
        added = self.call(
            "POST",
            "/knowledge/files",
            params={"url": url, "folder": folder, "publishedAt": date, "localOnly": local_only},
            content=content,
            timeout=READ_PATIENCE_SECONDS + _MARGIN_SECONDS,
        )
        return AddedDocument.model_validate(added)

    def add_page(
        self, url: str, *, published_at: datetime | None = None, local_only: bool | None = None
    ) -> AddedDocument:
        """Returns once it can be found."""
        date = published_at and published_at.isoformat()
        added = self.call(
            "POST",
            "/knowledge/pages",
            json={"url": url, "publishedAt": date, "localOnly": local_only},
            timeout=READ_PATIENCE_SECONDS + _MARGIN_SECONDS,
        )
        return AddedDocument.model_validate(added)

    def search_knowledge(
        self, query: str, *, as_of: datetime | None = None, limit: int = 8
    ) -> Found:
        found = self.call(
            "POST",
            "/knowledge/searches",
            json={"query": query, "asOf": as_of and as_of.isoformat(), "limit": limit},
            timeout=SEARCH_PATIENCE_SECONDS + _MARGIN_SECONDS,
        )
        return Found.model_validate(found)

    def remove_document(self, document_id: str) -> None:
        """It can no longer be found, and is erased from the log soon after."""
        self.call("DELETE", f"/knowledge/{segment(document_id)}")
