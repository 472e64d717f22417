"""A range for a coming close, from how much the price has lately moved. It has no direction.

No constant here was fitted. docs/markets.md gives the reasoning.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import pairwise
from statistics import NormalDist, fmean

from crosspoll_common.errors import Problem
from crosspoll_domain_pack.markets.sessions import session_after
from crosspoll_events.markets import PriceRange, RangeOutcome

PROBABILITY = 0.8
HORIZONS = (1, 5, 20)
LONGEST_HORIZON = 60
FEWEST_CLOSES, MOST_CLOSES = 20, 100
DAILY_DECAY, MONTHLY_DECAY = 0.94, 0.97  # RiskMetrics' own.
SPLITS = (3 / 2, 2, 3, 1 / 2, 1 / 3)
SPLIT_TOLERANCE = 0.06  # The day's real move comes on top of the split.
CLOSE_AWAITED_FOR = timedelta(days=14)

Closes = Mapping[date, float]
"""By trading day, the oldest first."""


def looks_like_split(before: float, after: float) -> bool:
    ratio = before / after
    is_usual = any(abs(ratio / split - 1) <= SPLIT_TOLERANCE for split in SPLITS)
    return is_usual or not min(SPLITS) < ratio < max(SPLITS)


def bounds(closes: Sequence[float], horizon: int) -> tuple[float, float]:
    """Raises a `Problem` if the closes cannot bear a range."""
    moves = [
        math.log(after / before)
        for before, after in pairwise(closes[-MOST_CLOSES:])
        if not looks_like_split(before, after)
    ]
    if len(moves) < FEWEST_CLOSES - 1:
        raise Problem(f"A range needs the closes of {FEWEST_CLOSES} ordinary trading days.")
    if not any(moves[1 - FEWEST_CLOSES :]):
        raise Problem(f"The price has stood still for {FEWEST_CLOSES} days, so it has no range.")
    reach = math.exp(_half_width(moves, horizon))
    scale = 100 if closes[-1] / reach >= 1 else 10_000
    low, high = math.floor(scale * closes[-1] / reach), math.ceil(scale * closes[-1] * reach)
    return low / scale, high / scale


def range_for(ticker: str, closes: Closes, horizon: int) -> PriceRange:
    low, high = bounds(list(closes.values()), horizon)
    day = max(closes)
    return PriceRange(
        ticker=ticker,
        day=day,
        close=closes[day],
        horizon_days=horizon,
        until=session_after(day, horizon),
        low=low,
        high=high,
        probability=PROBABILITY,
    )


def outcomes(ranges: Sequence[PriceRange], closes: Closes, today: date) -> Iterator[RangeOutcome]:
    for stated in ranges:
        since = [close for day, close in closes.items() if stated.day <= day <= stated.until]
        if max(closes, default=date.min) < stated.until:
            if today > stated.until + CLOSE_AWAITED_FOR:
                yield _void(stated, "No close was published for its day.")
        elif stated.day not in closes:
            yield _void(stated, "The closes no longer reach back to it.")
        elif any(looks_like_split(*pair) for pair in pairwise([stated.close, *since])):
            yield _void(stated, "The shares seem to have been split.")
        else:
            held = stated.low <= since[-1] <= stated.high
            yield RangeOutcome(
                range_id=stated.id, verdict="held" if held else "missed", close=since[-1]
            )


def _half_width(moves: Sequence[float], horizon: int) -> float:
    decay = DAILY_DECAY if horizon == 1 else MONTHLY_DECAY
    weights = [decay**age for age in reversed(range(len(moves)))]
    # Four days in five lie within 1.6 mean moves, whether the tails are normal or fat. A sum of
    # days tends to the normal, whose width is set by the mean square: the excess fades as 1/n.
    typical = fmean(map(abs, moves), weights) * math.sqrt(math.pi / 2)
    deviation = math.sqrt(fmean((move**2 for move in moves), weights))
    daily = deviation + (typical - deviation) / horizon
    # Student's t, since the deviation is itself only an estimate.
    sample = sum(weights) ** 2 / sum(weight**2 for weight in weights)
    z = NormalDist().inv_cdf((1 + PROBABILITY) / 2)
    return (z + (z**3 + z) / (4 * sample)) * daily * math.sqrt(horizon)


def _void(stated: PriceRange, reason: str) -> RangeOutcome:
    return RangeOutcome(range_id=stated.id, verdict="void", reason=reason)
