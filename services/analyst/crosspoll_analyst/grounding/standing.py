"""What a site's record does to its passages, and what a case adds to that record."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from hashlib import sha256

from crosspoll_analyst.grounding.excerpts import origin
from crosspoll_analyst.grounding.words import words
from crosspoll_common.sites import site_of
from crosspoll_events.cases import CheckedClaim
from crosspoll_events.evidence import Evidence
from crosspoll_events.trust import SiteVerdict

AS_GOOD_AN_ANSWER = 0.25
"""As a share of the best relevance."""


def is_untrusted(source: Evidence) -> bool:
    return source.trust.category == "untrusted"


def citable(evidence: Sequence[Evidence]) -> Sequence[Evidence]:
    """An untrusted site is quoted only if nothing else answers. `select` puts such sites last."""
    best = max((each.relevance for each in evidence), default=0)
    believed = evidence[: sum(not is_untrusted(each) for each in evidence)]
    answers = any(each.relevance >= AS_GOOD_AN_ANSWER * best for each in believed)
    return believed if answers else evidence


def voices(places: Iterable[int], evidence: Sequence[Evidence]) -> set[str]:
    """Those among them whose word counts, each once."""
    return {origin(evidence[place]) for place in places if not is_untrusted(evidence[place])}


def verdicts(claims: Sequence[CheckedClaim], evidence: Sequence[Evidence]) -> list[SiteVerdict]:
    """One for each site at most, so that no single case makes or breaks it."""
    judged: dict[str, list[tuple[bool, str]]] = defaultdict(list)
    for claim in claims:
        source = evidence[claim.evidence]
        upheld = _is_upheld(claim, evidence)
        if upheld is not None and source.publisher and source.kind != "data":
            judged[site_of(source.publisher)].append((upheld, _digest(claim.text)))
    # A page that gets one thing wrong is not excused by repeating what everyone knows.
    worst = {site: min(outcomes) for site, outcomes in judged.items()}
    return [SiteVerdict(site=s, upheld=upheld, claim=c) for s, (upheld, c) in sorted(worst.items())]


def _is_upheld(claim: CheckedClaim, evidence: Sequence[Evidence]) -> bool | None:
    """By the larger side. One word against another settles nothing, and nor does one alone."""
    itself = {origin(evidence[claim.evidence])}
    allies = voices(claim.supported_by, evidence) - itself
    opponents = voices(claim.contradicted_by, evidence) - itself
    if len(opponents) > len(allies) + 1:
        return False
    return True if allies and len(allies) >= len(opponents) else None


def _digest(claim: str) -> str:
    return sha256(" ".join(words(claim)).encode()).hexdigest()[:8]
