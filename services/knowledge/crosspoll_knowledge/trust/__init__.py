"""Each site's record: a moving average of its verdicts. `lookup` reads it for a search."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel, Field

from crosspoll_common.projection import Change, Table
from crosspoll_events.envelope import Envelope, Event, Retention
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.trust import (
    SitesJudged,
    SiteVerdict,
    Trust,
    TrustForgotten,
    TrustMoved,
    TrustReset,
)

LATEST_WEIGHT = 0.2
"""So that three verdicts of one kind, the fewest that count, put a new site in a category."""
MOST_SITES = 300
CLAIMS_REMEMBERED = 10

CONSUMES: set[type[Event]] = {SitesJudged, TrustReset}
EMITS: set[type[Event]] = {TrustMoved, TrustForgotten}
SITES = Table("sites", ("score", "verifications"), Retention.FEEDBACK)


class Record(BaseModel):
    trust: Trust
    judged_at: datetime
    claims: dict[str, bool]
    """The latest, and whether each was upheld."""


class Records(BaseModel):
    sites: dict[str, Record] = Field(default_factory=dict)


def evolve(records: Records, event: Envelope) -> None:
    match event.data:
        case TrustMoved(verdict=verdict, trust=trust):
            before = records.sites.get(verdict.site)
            claims = [*(before.claims.items() if before else ()), (verdict.claim, verdict.upheld)]
            records.sites[verdict.site] = Record(
                trust=trust, judged_at=event.time, claims=dict(claims[-CLAIMS_REMEMBERED:])
            )
        case TrustForgotten(site=site):
            records.sites.pop(site, None)


def decide(records: Records, event: Envelope) -> Iterator[Event]:
    match event.data:
        case SitesJudged(verdicts=verdicts):
            news = [verdict for verdict in verdicts if not _is_repeat(records, verdict)]
            moves = [TrustMoved(verdict=each, trust=_after(records, each)) for each in news]
            crowded_out = _crowded_out(records, by={verdict.site for verdict in news})
            yield from (*moves, *(TrustForgotten(site=site) for site in crowded_out))
        case TrustReset(site=chosen):
            yield from [TrustForgotten(site=s) for s in sorted(records.sites) if chosen in ("", s)]


def forget(records: Records, expired: HistoryExpired) -> None:
    records.sites = {
        site: record
        for site, record in records.sites.items()
        if not expired.covers(TrustMoved.retention, record.judged_at)
    }


def project(event: Envelope) -> Iterator[Change]:
    match event.data:
        case TrustMoved(verdict=verdict, trust=trust):
            yield SITES.put(verdict.site, score=trust.score, verifications=trust.verifications)
        case TrustForgotten(site=site):
            yield SITES.delete(site)


def _is_repeat(records: Records, verdict: SiteVerdict) -> bool:
    """Asking one question ten times does not make a site wrong ten times."""
    record = records.sites.get(verdict.site)
    return record is not None and record.claims.get(verdict.claim) == verdict.upheld


def _after(records: Records, verdict: SiteVerdict) -> Trust:
    before = records.sites[verdict.site].trust if verdict.site in records.sites else Trust()
    score = before.score + LATEST_WEIGHT * (verdict.upheld - before.score)
    return Trust(score=round(score, 4), verifications=before.verifications + 1)


def _crowded_out(records: Records, by: set[str]) -> list[str]:
    """Those that have no record to speak of go first, and of those the longest unjudged."""
    others = sorted(
        (record.trust.category != "unknown", record.judged_at, site)
        for site, record in records.sites.items()
        if site not in by
    )
    return [site for *_, site in others[: max(0, len(others) + len(by) - MOST_SITES)]]
