"""What the analyst asks of the domain packs, and what they tell it."""

from typing import Literal

from pydantic import AwareDatetime, Field

from crosspoll_events.evidence import Evidence, FailedSource
from crosspoll_events.model import Model

DETECT_SUBJECT = "crosspoll.lookups.packs.detect"
RESEARCH_SUBJECT = "crosspoll.lookups.packs.research"
VERIFY_SUBJECT = "crosspoll.lookups.packs.verify"

GENERAL, FINANCE = "general", "finance"

FlagKind = Literal["rumour", "scam", "manipulation", "regulated", "source", "other"]


class DomainWanted(Model):
    user: str
    text: str
    pack: str = ""
    """One that the person named. It is a problem if there is none such."""
    by_meaning: bool = True
    """Whether it is worth loading the embedding model for, if its words say nothing."""


class Domain(Model):
    pack: str = GENERAL
    by: Literal["default", "choice", "keyword", "entity", "meaning"] = "default"
    signs: tuple[str, ...] = ()
    """The keywords or the entities."""
    always_deep: bool = False
    """The pack wants every question of its own verified."""
    failures: tuple[FailedSource, ...] = ()


class PackResearchWanted(Model):
    user: str
    pack: str
    query: str
    as_of: AwareDatetime | None = None
    outside: tuple[str, ...] = ()
    """The outside services that may be told of this query. It may ask no other."""


class Entity(Model):
    name: str
    kind: str
    identifier: str = ""
    """Such as a ticker."""


class PackFindings(Model):
    evidence: tuple[Evidence, ...] = ()
    entities: tuple[Entity, ...] = ()
    notices: tuple[str, ...] = ()
    """To be shown with the answer, such as that it is no advice."""
    failures: tuple[FailedSource, ...] = ()


class SourcedClaim(Model):
    text: str
    publisher: str = ""
    """None for the question itself, or for one of the person's own sources."""


class PackReviewWanted(Model):
    user: str
    pack: str
    claims: tuple[SourcedClaim, ...]


class Flag(Model):
    kind: FlagKind
    claim: str
    reason: str


class PackReview(Model):
    flags: tuple[Flag, ...] = ()
    credibility: dict[str, float] = Field(default_factory=dict)
    """By publisher, from 0 to 1, for those that the pack knows."""
    failures: tuple[FailedSource, ...] = ()
