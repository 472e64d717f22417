"""Simple forecasters, to show what the model adds."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from datetime import date, datetime

from crosspoll_predictor.routines import Chance

MOST_FREQUENT, MARKOV, RAW_RULES = "most frequent", "Markov with hour", "raw frequency rules"
FEWEST_FOR_A_RULE = 3
SMOOTHING = 3


class Baselines:
    """Plain counts of one person's past. Times are on their wall clock."""

    def __init__(self) -> None:
        self._last = ""
        self._seen: dict[Hashable, Counter[str]] = defaultdict(Counter)
        self._days: dict[bool, set[date]] = defaultdict(set)
        self._days_with: dict[Hashable, dict[str, set[date]]] = defaultdict(
            lambda: defaultdict(set)
        )

    def observe(self, time: datetime, action: str) -> None:
        for context in self._contexts(time):
            self._seen[context][action] += 1
        self._last = action
        self._days[_is_weekend(time)].add(time.date())
        self._days_with[_is_weekend(time), time.hour][action].add(time.date())

    def guesses(self, time: datetime) -> dict[str, Chance]:
        both, hour, last, ever = (self._seen[context] for context in self._contexts(time))
        usual = {action: count / ever.total() for action, count in ever.items()}
        by_hour, by_last = _smoothed(hour, usual), _smoothed(last, usual)
        by_either = {action: (by_hour[action] + by_last[action]) / 2 for action in usual}
        return {MARKOV: _likeliest(_smoothed(both, by_either)), MOST_FREQUENT: _likeliest(usual)}

    def rules(self, hour: datetime) -> Iterator[Chance]:
        """The share of earlier days like this one on which each action began in this hour."""
        days = self._days[_is_weekend(hour)]
        earlier = len(days) - (hour.date() in days)
        for action, done in self._days_with[_is_weekend(hour), hour.hour].items():
            if len(done) >= FEWEST_FOR_A_RULE:
                yield Chance(action, min(len(done) / earlier, 1))

    def _contexts(self, time: datetime) -> list[Hashable]:
        return [(self._last, time.hour), time.hour, self._last, None]


def _smoothed(counts: Counter[str], prior: dict[str, float]) -> dict[str, float]:
    total = counts.total() + SMOOTHING
    return {action: (counts[action] + SMOOTHING * share) / total for action, share in prior.items()}


def _likeliest(shares: dict[str, float]) -> Chance:
    return Chance(*max(shares.items(), key=lambda pair: pair[1]))


def _is_weekend(time: datetime) -> bool:
    return time.weekday() >= 5
