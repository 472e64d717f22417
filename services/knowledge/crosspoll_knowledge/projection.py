"""The documents that can be found, and their passages. No model is needed to rebuild them."""

from array import array
from base64 import b64decode
from collections.abc import Iterator

from crosspoll_common.projection import Change, Row, Table
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.embeddings import Embedding
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.knowledge import (
    DocumentConfirmed,
    DocumentIndexed,
    DocumentOrigin,
    DocumentPassage,
    DocumentRemoved,
    DocumentsEvicted,
    DocumentsUsed,
    EditionDiscarded,
    NoteKept,
    PassagesEmbedded,
    PassagesRead,
)
from crosspoll_knowledge import trust

DOCUMENTS = Table(
    "documents",
    (
        *("document_id", "kind", "origin", "title", "url", "publisher", "folder", "digest"),
        *("size", "passages", "published_at", "local_only", "about", "warnings"),
        *("summary_kind", "pack", "topic", "footprint", "confirmed_at"),
    ),
    Retention.FOREVER,
)
PASSAGES = Table(
    "passages",
    ("edition", "place", "origin", "context", "text", "model", "vector"),
    Retention.FOREVER,
)
USES = Table("uses", (), DocumentsUsed.retention)
"""A row stays when its document goes, since the event that put it does."""
SETTINGS = Table(
    "settings",
    ("steer", "half_life_days", "finance_half_life_days", "stale_below"),
    Retention.FOREVER,
)
TABLES = (DOCUMENTS, PASSAGES, USES, SETTINGS, trust.SITES)


def project(event: Envelope) -> Iterator[Change]:
    match event.data:
        case PassagesRead(edition=edition) as read:
            for place, passage in enumerate(read.passages, read.first):
                yield _passage(edition, place, read.title, passage, read.origin)
        case PassagesEmbedded(edition=edition, places=places, embeddings=embeddings):
            for place, embedding in zip(places, embeddings, strict=False):
                yield PASSAGES.patch(f"{edition}/{place}", **_vector(embedding))
        case DocumentIndexed() as indexed:
            yield _document(indexed, kind="document")
        case NoteKept() as note:
            yield _passage(note.document_id, 0, note.title, DocumentPassage(text=note.text), "own")
            yield _document(_as_document(note), kind="note", about=note.about)
        case DocumentRemoved(edition=edition) | EditionDiscarded(edition=edition):
            yield from _without(edition)
        case DocumentsEvicted(editions=editions):
            for edition in editions:
                yield from _without(edition)
        case DocumentConfirmed(edition=edition):
            yield DOCUMENTS.patch(edition, confirmed_at=event.time)
        case DocumentsUsed(document_ids=document_ids):
            yield from map(USES.put, document_ids)
        case SettingsChanged(settings=settings):
            needed = {name: getattr(settings.learning, name) for name in SETTINGS.columns}
            yield SETTINGS.put("learning", **needed)
    yield from trust.project(event)


def context_of(title: str, heading: str) -> str:
    return heading if heading.startswith(title) else " / ".join(filter(None, (title, heading)))


def in_context(context: str, text: str) -> str:
    """What a model reads. A passage seldom names what the whole document is about."""
    return f"{context}: {text}"


def dimensions_of(embedding: Embedding) -> list[int]:
    return array("b", b64decode(embedding.vector)).tolist()


def _without(edition: str) -> tuple[Change, Change]:
    return DOCUMENTS.delete(edition), PASSAGES.delete(edition)


def _passage(
    edition: str, place: int, title: str, passage: DocumentPassage, origin: DocumentOrigin
) -> Change:
    return PASSAGES.put(
        f"{edition}/{place}",
        edition=edition,
        place=place,
        origin=origin,
        context=context_of(title, passage.heading),
        text=passage.text,
        **_vector(passage.embedding),
    )


def _vector(embedding: Embedding | None) -> Row:
    if embedding is None:
        return {"model": "", "vector": None}
    return {"model": embedding.model, "vector": dimensions_of(embedding)}


def _document(indexed: DocumentIndexed, kind: str, about: tuple[str, ...] = ()) -> Change:
    shown = {name: value for name, value in indexed if name in DOCUMENTS.columns}
    return DOCUMENTS.put(indexed.edition, kind=kind, about=about, **shown)


def _as_document(note: NoteKept) -> DocumentIndexed:
    return DocumentIndexed(
        edition=note.document_id,
        document_id=note.document_id,
        title=note.title,
        url="",
        digest="",
        size=len(note.text.encode()),
        passages=1,
        published_at=note.written_at,
        local_only=note.local_only,
    )
