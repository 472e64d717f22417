"""A person's documents and notes.

A document keeps its id when it changes. Each reading of it is an edition, with an id of its own,
so that an old one can be erased while the new one stays. A note's edition is its document's id.
"""

from typing import Literal

from pydantic import AwareDatetime

from crosspoll_events.embeddings import Embedding
from crosspoll_events.envelope import Event, Retention
from crosspoll_events.model import Model
from crosspoll_events.packs import GENERAL

HOLDINGS_SUBJECT = "crosspoll.lookups.holdings"
ORIGINALS = "original-"
"""With an edition after it, the kind under which a file waits in the object store to be read."""

DocumentOrigin = Literal["own", "learned"]


def part_for(edition: str) -> str:
    return f"document:{edition}"


class OfEdition(Model):
    edition: str

    @property
    def part_of(self) -> str:
        return part_for(self.edition)


class NoteKept(Event):
    """The person wrote a line after a meeting. The knowledge store keeps it as a document."""

    retention = Retention.FOREVER

    document_id: str
    title: str
    text: str
    written_at: AwareDatetime
    about: tuple[str, ...] = ()
    """The meeting's `series:ID`, and a `person:` for each guest's address and name."""
    local_only: bool = False

    @property
    def part_of(self) -> str:
        return part_for(self.document_id)


class Summary(Model):
    """What ingestion kept of a page, in the page's own sentences."""

    title: str
    text: str
    kind: Literal["web", "news"]
    """News ages from when it was published, and is never read again. A page ages from when it was
    last read."""
    pack: str = GENERAL
    """It sets the half-life."""
    topic: str = ""
    page_digest: str
    """Of the whole page's text, which tells whether a later reading finds anything new."""


class DocumentOffered(OfEdition, Event):
    """A file or a page is to be read. It takes the place of an offer that is still waiting."""

    retention = Retention.FOREVER

    document_id: str
    url: str
    digest: str = ""
    """Of the uploaded original. Without one, the URL is fetched."""
    folder: str = ""
    """The URL of the folder with which it was added."""
    published_at: AwareDatetime | None = None
    """The person's word, which counts above the document's own."""
    local_only: bool = False
    trusted: bool = False
    """An operator offered it, so it may be on a private network."""
    summary: Summary | None = None
    """It makes this a learned document, and nothing is fetched."""


class DocumentPassage(Model):
    text: str
    heading: str = ""
    """The headings that it stands under, outermost first."""
    embedding: Embedding | None = None


class PassagesRead(OfEdition, Event):
    """Some of an edition's passages. None is found until the edition is indexed."""

    retention = Retention.FOREVER

    title: str
    first: int
    """The place of the first of them in the document, from 0."""
    passages: tuple[DocumentPassage, ...]
    origin: DocumentOrigin = "own"


class PassagesEmbedded(OfEdition, Event):
    """Passages that had no vector, or another model's, were given one."""

    retention = Retention.FOREVER

    places: tuple[int, ...]
    embeddings: tuple[Embedding, ...]


class DocumentIndexed(OfEdition, Event):
    """All of an edition's passages are in the log, and it can be found."""

    retention = Retention.FOREVER

    document_id: str
    title: str
    url: str
    digest: str
    """Of the file, or of the page's text. It tells whether a later offer is anything new."""
    size: int
    """Of its text, in bytes."""
    passages: int
    origin: DocumentOrigin = "own"
    publisher: str = ""
    folder: str = ""
    published_at: AwareDatetime | None = None
    local_only: bool = False
    warnings: tuple[str, ...] = ()
    replaces: str = ""
    """The edition that was found until now."""
    summary_kind: Literal["web", "news", ""] = ""
    pack: str = ""
    topic: str = ""
    footprint: int = 0
    """The bytes that it counts for against the limit. These four are a learned document's."""


class DocumentFoundUnchanged(OfEdition, Event):
    """What was offered is held already."""

    retention = Retention.FOREVER

    document_id: str


class DocumentRefused(OfEdition, Event):
    """What was offered could not be read. An earlier edition stays."""

    retention = Retention.FOREVER

    document_id: str
    problem: str


class DocumentRemoved(Event):
    """The person removed a document. Its other events are erased from the log, then this one."""

    retention = Retention.FOREVER

    document_id: str
    edition: str

    @property
    def deletes(self) -> tuple[str, ...]:
        return (part_for(self.edition),)


class EditionDiscarded(Event):
    """It was replaced, or came to nothing. Its other events are erased, and then this one."""

    retention = Retention.FOREVER

    edition: str

    @property
    def deletes(self) -> tuple[str, ...]:
        return (part_for(self.edition),)


class DocumentConfirmed(OfEdition, Event):
    """A learned page was read again and had not changed, so it is fresh."""

    retention = Retention.FOREVER


class DocumentsUsed(Event):
    """A case kept these learned documents as evidence. It names no case, and outlives that one."""

    retention = Retention.PATTERNS

    document_ids: tuple[str, ...]


class EvictionsChosen(Event):
    """The learned documents were weighed, and these editions should go."""

    retention = Retention.PREDICTIONS

    turn_id: str
    expired: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()
    """The least recently used, to make room."""
    footprint: int = 0
    """Of all that stays."""
    more: bool = False
    """There were too many for one event."""
    problem: str = ""


class DocumentsEvicted(Event):
    """Learned editions went. Their other events are erased from the log, and then this one."""

    retention = Retention.FOREVER

    editions: tuple[str, ...]

    @property
    def deletes(self) -> tuple[str, ...]:
        return tuple(map(part_for, self.editions))


class HoldingsWanted(Model):
    user: str
    urls: tuple[str, ...] = ()
    page_digests: tuple[str, ...] = ()
    stalest: int = 0
    """How many of the learned pages that are due to be read again."""
    with_passages: bool = False
    """For the learned ones among those that are `held`."""


class Holding(Model):
    document_id: str
    edition: str
    origin: DocumentOrigin
    url: str
    title: str
    page_digest: str = ""
    pack: str = GENERAL
    topic: str = ""
    local_only: bool = False
    freshness: float | None = None
    passages: tuple[str, ...] = ()


class Holdings(Model):
    held: tuple[Holding, ...] = ()
    """Those with one of the URLs or the digests."""
    stale: tuple[Holding, ...] = ()
    """The stalest first."""
