"""How far each site is believed, going by how its claims have fared against other sources."""

from typing import Literal

from pydantic import Field

from crosspoll_events.envelope import Event, Retention
from crosspoll_events.model import Model

TRUST_SUBJECT = "crosspoll.lookups.trust"

NEUTRAL = 0.5
TRUSTED_FROM, UNTRUSTED_UP_TO = 0.7, 0.3
LEAST_VERIFICATIONS = 3

TrustCategory = Literal["trusted", "untrusted", "mixed", "unknown"]


class Trust(Model):
    score: float = NEUTRAL
    verifications: int = 0

    @property
    def category(self) -> TrustCategory:
        if self.verifications < LEAST_VERIFICATIONS:
            return "unknown"
        if self.score >= TRUSTED_FROM:
            return "trusted"
        return "untrusted" if self.score <= UNTRUSTED_UP_TO else "mixed"

    @property
    def in_effect(self) -> float:
        """One or two outcomes are no record."""
        return NEUTRAL if self.category == "unknown" else self.score


class SiteVerdict(Model):
    site: str
    """A registered domain, such as `example.co.uk`. Its subdomains are all one site."""
    upheld: bool
    claim: str
    """A digest, so that the same claim counts once however often it is found."""


class SitesJudged(Event):
    """A case's sources were held against each other. It has one verdict at most for each site."""

    retention = Retention.FEEDBACK

    case_id: str
    verdicts: tuple[SiteVerdict, ...]

    @property
    def part_of(self) -> str:
        return f"case:{self.case_id}"


class TrustMoved(Event):
    """A site's record, after a verdict."""

    retention = Retention.FEEDBACK

    verdict: SiteVerdict
    trust: Trust


class TrustReset(Event):
    """The person asked for a site to start afresh. With no site, all do."""

    retention = Retention.FEEDBACK

    site: str = ""


class TrustForgotten(Event):
    """Its record is gone: it was reset, or too many other sites have been judged since."""

    retention = Retention.FEEDBACK

    site: str


class TrustWanted(Model):
    user: str
    publishers: tuple[str, ...]


class TrustKnown(Model):
    trust: dict[str, Trust] = Field(default_factory=dict)
    """By publisher, for those whose site has a record."""
