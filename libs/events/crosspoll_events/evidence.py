"""What an answer can rest on, and the look-ups that find and weigh it."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, time, tzinfo
from typing import Literal, Self

from pydantic import AwareDatetime

from crosspoll_events.model import Model
from crosspoll_events.trust import Trust

RANK_SUBJECT = "crosspoll.lookups.rank"
ENTAIL_SUBJECT = "crosspoll.lookups.entail"
KNOWLEDGE_SUBJECT = "crosspoll.lookups.knowledge"
CONVERSATIONS_SUBJECT = "crosspoll.lookups.conversations"

EvidenceKind = Literal["document", "note", "conversation", "web", "news", "data"]


def day_published(instant: datetime, zone: tzinfo) -> date:
    """A date with no time is stored as midnight UTC, and is the same day for every reader."""
    in_utc = instant.astimezone(UTC)
    return (in_utc if in_utc.time() == time() else instant.astimezone(zone)).date()


class Evidence(Model):
    """A passage of one source, word for word."""

    kind: EvidenceKind
    """The first three are the person's own. `data` is a pack's figures, put into words."""
    title: str
    url: str = ""
    text: str
    publisher: str = ""
    """The site's name, such as `example.com`. Of the person's own, only a page has one."""
    document_id: str = ""
    """If it is from the knowledge store."""
    published_at: AwareDatetime | None = None
    """When the source says that it was written."""
    held_since: AwareDatetime | None = None
    """When this very text was stored. It cannot have been written later."""
    local_only: bool = False
    """Hosted models may not see it."""
    pinned: bool = False
    """It was found by what it is about, so it counts however its words rank."""
    relevance: float = 0
    """From 0 to 1, by the reranker."""
    credibility: float | None = None
    """From 0 to 1, if a pack knows the publisher."""
    trust: Trust = Trust()
    """Its site's record with this person."""
    freshness: float | None = None
    """From 0 to 1, if it can go out of date."""
    stale: bool = False
    preferred: bool = False
    """A skill has found its site useful for questions like this one."""

    @property
    def standing(self) -> float:
        """1 for a source of which nothing is known."""
        fresh = 1 if self.freshness is None else (1 + self.freshness) / 2
        return (0.5 + self.trust.in_effect) * fresh * (1.2 if self.preferred else 1)

    @property
    def worth(self) -> float:
        """What it is ranked by. Relevance leads: standing decides among passages that answer."""
        return self.relevance * self.standing

    @property
    def is_own(self) -> bool:
        return self.kind in ("document", "note", "conversation")

    @property
    def known_by(self) -> AwareDatetime | None:
        return self.published_at or self.held_since

    def rated_by(self, credibility: Mapping[str, float]) -> Self:
        rating = credibility.get(self.publisher, self.credibility)
        return self.model_copy(update={"credibility": rating})


class FailedSource(Model):
    source: str
    problem: str
    """In our own words. It never holds a key."""


class Found(Model):
    """The best first."""

    evidence: tuple[Evidence, ...] = ()
    failures: tuple[FailedSource, ...] = ()


class EvidenceWanted(Model):
    """Asks the knowledge store, or the collector, for one person's passages."""

    user: str
    query: str
    about: tuple[str, ...] = ()
    """Such as `series:ID`, or `person:` and an address or a name, in lower case."""
    as_of: AwareDatetime | None = None
    """Nothing from after it."""
    limit: int = 8


class TextsToRank(Model):
    query: str
    texts: tuple[str, ...]


class Ranking(Model):
    scores: tuple[float, ...]
    """From 0 to 1, in the order of the texts."""


class Inference(Model):
    premise: str
    hypothesis: str


class Entailment(Model):
    """Probabilities. What is left of 1 is that the premise does not say."""

    entails: float
    contradicts: float


class InferencesToJudge(Model):
    inferences: tuple[Inference, ...]


class Entailments(Model):
    entailments: tuple[Entailment, ...]
