"""Wall-clock times that a change of the clocks skipped or repeated."""

from datetime import UTC, datetime, timedelta, timezone
from itertools import pairwise


def is_unclear(moment: datetime) -> bool:
    """Whether the wall clock showed it twice, or never."""
    if isinstance(moment.tzinfo, timezone):
        return False
    return moment.utcoffset() != moment.replace(fold=1 - moment.fold).utcoffset()


def unfold(moments: list[datetime]) -> list[datetime]:
    """One person's times in file order, each placed on its side of a clock change.

    In the repeated hour, the second pass starts where the times step back. A time in the skipped
    hour was written by a clock that had not yet gone forward.
    """
    steps = [(later > earlier) - (later < earlier) for earlier, later in pairwise(moments)]
    direction = -1 if sum(steps) < 0 else 1
    placed: list[datetime] = []
    for moment in moments[::direction]:
        if is_unclear(moment):
            moment = not_before(placed[-1], moment) if placed else _existing(moment)
        placed.append(moment)
    return placed[::direction]


def not_before(earlier: datetime, moment: datetime) -> datetime:
    """The first reading of `moment`, unless only the second comes after `earlier`."""
    if not is_unclear(moment):
        return moment
    first, second = _existing(moment), moment.replace(fold=1)
    return second if first.timestamp() < earlier.timestamp() <= second.timestamp() else first


def after(moment: datetime, elapsed: timedelta) -> datetime:
    return (moment.astimezone(UTC) + elapsed).astimezone(moment.tzinfo)


def _existing(moment: datetime) -> datetime:
    return after(moment, timedelta())
