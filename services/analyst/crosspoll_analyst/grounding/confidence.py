"""How far an answer can be relied on, from its evidence alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from crosspoll_events.evidence import Evidence
from crosspoll_events.trust import NEUTRAL

OWN_CREDIBILITY = 0.9
UNKNOWN_CREDIBILITY = 0.7
CEILING = 0.95


@dataclass(frozen=True)
class Grounds:
    relevance: float
    """Of the best passage that is cited."""
    support: float
    credibility: float
    """These two are means over the answer's sentences."""
    corroborations: int = 0
    """Other sources that say the same."""
    contradictions: int = 0
    removed_share: float = 0
    freshness: float = 1
    unaided: bool = False
    """A local model could not be reached."""


def confidence(grounds: Grounds) -> float:
    trust = 1 - (1 - grounds.credibility) * 0.5**grounds.corroborations
    doubt = 0.6 ** min(grounds.contradictions, 2) * (1 - grounds.removed_share / 2)
    fit = (0.3 + 0.7 * grounds.relevance) * (0.5 + 0.5 * grounds.support)
    age = 0.7 + 0.3 * grounds.freshness
    return round(CEILING * fit * trust * doubt * age * (0.7 if grounds.unaided else 1), 2)


def credibility(cited: Sequence[Evidence]) -> float:
    return fmean(map(_credibility, cited))


def freshness(cited: Sequence[Evidence]) -> float:
    return fmean(1 if each.freshness is None else each.freshness for each in cited)


def _credibility(source: Evidence) -> float:
    """Its name, moved by its record."""
    return min(max(_by_name(source) + source.trust.in_effect - NEUTRAL, 0), 1)


def _by_name(source: Evidence) -> float:
    if source.credibility is not None:
        return source.credibility
    return OWN_CREDIBILITY if source.is_own or source.kind == "data" else UNKNOWN_CREDIBILITY
