"""What was claimed, beside what came true."""

from collections import defaultdict
from dataclasses import dataclass, field

from crosspoll_common.intervals import wilson

BINS = 10
THRESHOLDS = (0.5, 0.7)
MODEL = "crosspoll"


@dataclass
class Tally:
    count: int = 0
    claims: float = 0
    hits: int = 0

    @property
    def claimed(self) -> float | None:
        return self.claims / self.count if self.count else None

    @property
    def came_true(self) -> float | None:
        return self.hits / self.count if self.count else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's, at 95%, for the share that came true."""
        return wilson(self.hits, self.count) if self.count else None


@dataclass
class Reliability:
    bins: list[Tally] = field(default_factory=lambda: [Tally() for _ in range(BINS)])

    def add(self, probability: float, came_true: bool) -> None:
        tally = self.bins[min(int(probability * BINS), BINS - 1)]
        tally.count += 1
        tally.claims += probability
        tally.hits += came_true

    def at_least(self, threshold: float = 0) -> Tally:
        bins = self.bins[round(threshold * BINS) :]
        return Tally(
            count=sum(each.count for each in bins),
            claims=sum(each.claims for each in bins),
            hits=sum(each.hits for each in bins),
        )

    @property
    def calibration_error(self) -> float | None:
        count = self.at_least().count
        return sum(abs(each.claims - each.hits) for each in self.bins) / count if count else None


@dataclass
class Scores:
    people: int = 0
    rows: int = 0
    starts: int = 0
    """The pairs of an hour and an action that began in it: all that there was to foresee."""
    next: dict[str, Reliability] = field(default_factory=lambda: defaultdict(Reliability))
    """By forecaster, as is `hour`."""
    hour: dict[str, Reliability] = field(default_factory=lambda: defaultdict(Reliability))
    cards: Reliability = field(default_factory=Reliability)

    def recall(self, tally: Tally) -> float | None:
        return tally.hits / self.starts if self.starts else None
