"""Which routines the twin is told of. A change here or to the briefing needs a new `VERSION`."""

from collections.abc import Iterable

from crosspoll_events.briefing import Match
from crosspoll_events.frames import ContextFrame
from crosspoll_events.routines import Expectation, Pattern

VERSION = "twin-3"


def matching_patterns(
    patterns: Iterable[Pattern], expected: Iterable[Expectation], frame: ContextFrame
) -> list[Match]:
    """Those that are expected within the hour, then those of this place, then the strongest."""
    soon = {
        each.pattern.id: each.probability
        for each in expected
        if (each.not_before - frame.timestamp).total_seconds() <= 3_600
    }

    def rank(pattern: Pattern) -> tuple[float, bool, float]:
        is_here = pattern.trigger.place == frame.location.label
        return soon.get(pattern.id, -1), is_here, pattern.confidence

    return [Match(each, soon.get(each.id)) for each in sorted(patterns, key=rank, reverse=True)]
