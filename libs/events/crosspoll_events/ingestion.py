"""What the person wants followed, and what was gathered on it."""

from typing import Literal

from crosspoll_events.envelope import Event, Retention
from crosspoll_events.learning import LearningOutcome
from crosspoll_events.model import Model

InterestKind = Literal["topic", "feed", "page"]


class InterestOffered(Event):
    """An address is to be read once, to learn whether it can be followed, and as what."""

    retention = Retention.FOREVER

    interest_id: str
    sealed_location: str
    """The URL, encrypted."""
    kind: InterestKind | None = None
    """What the person says that it is."""
    trusted: bool = False
    """An operator offered it, so it may be on a private network."""
    local_only: bool = False


class InterestAdded(Event):
    """A topic, a feed or a page is followed. It replaces any with its id."""

    retention = Retention.FOREVER

    interest_id: str
    kind: InterestKind
    label: str
    """The topic, or the address's host."""
    title: str = ""
    """What the feed or the page calls itself."""
    sealed_location: str = ""
    on_private_network: bool = False
    """It is there by permission. What is public never leads there, whoever added it."""
    local_only: bool = False
    """Hosted models may not see what comes from it."""


class InterestRefused(Event):
    """An offered address could not be read. If it was followed before, it still is."""

    retention = Retention.FOREVER

    interest_id: str
    problem: str


class InterestRemoved(Event):
    """It is no longer followed, and neither the watchlist nor a question brings it back."""

    retention = Retention.FOREVER

    interest_id: str


class PageSeen(Event):
    """Ingestion has dealt with a page. It outlasts the document, so it holds no address or text."""

    retention = Retention.PATTERNS

    document_id: str
    sketch: tuple[int, ...] = ()
    """The least hashes of its runs of words, by which a copy on another site is known."""
    wording: str = ""
    """A digest that stays the same if only figures change."""


class PageMissed(Event):
    """A page could not be read. It waits a while, and then goes behind the others."""

    retention = Retention.PATTERNS

    document_id: str


class InterestTurn(Model):
    interest_id: str
    problem: str = ""


class IngestionFinished(LearningOutcome, Event):
    """The worker's account of a run."""

    retention = Retention.PREDICTIONS

    run_id: str
    turns: tuple[InterestTurn, ...] = ()
    """The interests that were looked into."""
