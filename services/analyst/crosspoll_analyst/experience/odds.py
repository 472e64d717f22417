"""How much a small tally can show."""

from math import exp, lgamma

from crosspoll_common.intervals import Z_95, wilson
from crosspoll_events.experience import Tally

# What is assumed of a habit before any case is seen: one in ten, with the weight of two cases.
PRIOR_HITS, PRIOR_MISSES = 0.2, 1.8


def bounds(tally: Tally, z: float = Z_95) -> tuple[float, float]:
    return wilson(tally.successes, tally.cases, z)


def chance_of(seen: Tally, usual: Tally) -> float:
    """Of at least so many successes, if these cases were like the usual ones (beta-binomial)."""
    hits, misses = usual.successes + PRIOR_HITS, usual.cases - usual.successes + PRIOR_MISSES

    def exactly(won: int) -> float:
        lost = seen.cases - won
        ways = lgamma(seen.cases + 1) - lgamma(won + 1) - lgamma(lost + 1)
        return exp(ways + _log_beta(hits + won, misses + lost) - _log_beta(hits, misses))

    return sum(map(exactly, range(seen.successes, seen.cases + 1)))


def _log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)
