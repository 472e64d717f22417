"""Several finds often tell of the same deeds. The best of them is kept, and given an id."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from math import log

import numpy as np

from crosspoll_events.envelope import derived_id
from crosspoll_predictor.routines.discovery.finds import NAMES_SEARCHED, Find, continued
from crosspoll_predictor.routines.discovery.timed import timed
from crosspoll_predictor.routines.discovery.triggered import triggered
from crosspoll_predictor.routines.habits import FEWEST_HITS, Habit
from crosspoll_predictor.routines.history import History
from crosspoll_predictor.routines.units import DAY, HOUR, MINUTE

MOST_HABITS = 50
GRACE = 4.0
"""For a known habit, in nats. Without it one that is near the bar would come and go."""


def discover(history: History, now: int, known: Sequence[Habit]) -> list[Habit]:
    """Those that continue a `known` habit keep its id."""
    actions = history.commonest(history.is_deed, NAMES_SEARCHED, at_least=FEWEST_HITS)
    if not len(actions):
        return []
    finds = [
        find
        for search in (timed, triggered)
        for find in search(history, now, actions, known)
        if find.surprise + GRACE * bool(find.habit.id) >= 0 and find.record.is_alive(now)
    ]
    kept: list[Habit] = []
    explained: dict[str, set[int]] = defaultdict(set)
    for find in sorted(finds, key=lambda find: _merit(find, history), reverse=True):
        habit, done = find.habit, set(find.record.recent().done_at.tolist())
        if 2 * len(done & explained[habit.action]) < len(done) and not continued(habit, kept):
            explained[habit.action].update(find.record.done_at.tolist())
            kept.append(habit if habit.id else _named(habit, [*known, *kept]))
    return kept[:MOST_HABITS]


def _merit(find: Find, history: History) -> tuple[float, int]:
    """Prefer the surer, the wider, the more punctual, the more telling and the familiar."""
    habit, recent = find.habit, find.record.recent()
    waits = recent.wait[recent.hit]
    after = history.names[history.numbers[habit.after]] if habit.after else None
    is_telling = after is not None and (habit.repeats > 1 or after.place or not after.is_deed)
    merit = (
        recent.confidence
        + 0.1 * log(len(find.record.done_at))
        - 0.15 * log(np.abs(waits - waits.mean()).mean() + 3 * MINUTE)
        - 0.02 * float(waits.mean()) / HOUR * bool(after)
        + 0.1 * bool(is_telling)
        + 0.1 * bool(habit.id)
    )
    # Of two cues that always come together, "a meeting with Sarah" claims less than "a meeting".
    return merit, len(habit.after)


def _named(habit: Habit, others: Sequence[Habit]) -> Habit:
    """By the part of the day, so that a longer or shorter history most often gives the same id."""
    part = (habit.at + 2 * HOUR) % DAY // (6 * HOUR)
    ids = (derived_id("routine", habit.action, habit.after, part, n) for n in count())
    taken = {other.id for other in others}
    return habit.model_copy(update={"id": next(free for free in ids if free not in taken)})
