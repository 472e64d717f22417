"""Simple forecasters, to show what the model adds."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from datetime import date, datetime

from crosspoll_predictor.routines import Chance

MOST_FREQUENT, MARKOV, RAW_RULES = "most frequent", "Markov with hour", "raw frequency rules"
FEWEST_FOR_A_RULE = 3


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
        counts = [self._seen[context] for context in self._contexts(time)]
        closest = next((each for each in counts if each.total() >= FEWEST_FOR_A_RULE), counts[-1])
        return {MARKOV: _commonest(closest), MOST_FREQUENT: _commonest(counts[-1])}

    def rules(self, hour: datetime) -> Iterator[Chance]:
        """The share of earlier days like this one on which each action began in this hour."""
        days = self._days[_is_weekend(hour)]
        earlier = len(days) - (hour.date() in days)
        for action, done in self._days_with[_is_weekend(hour), hour.hour].items():
            if len(done) >= FEWEST_FOR_A_RULE:
                yield Chance(action, min(len(done) / earlier, 1))

    def _contexts(self, time: datetime) -> list[Hashable]:
        """Narrowest first."""
        return [(self._last, time.hour // 3), time.hour, self._last, None]


def _commonest(counts: Counter[str]) -> Chance:
    [(action, count)] = counts.most_common(1)
    return Chance(action, count / counts.total())


def _is_weekend(time: datetime) -> bool:
    return time.weekday() >= 5
