"""A habit as the person and the other services see it."""

from typing import cast

import numpy as np

from crosspoll_events.activities import ActivityKind
from crosspoll_events.routines import Pattern, PatternTrigger, PatternType
from crosspoll_predictor.routines.habits import Habit, Record
from crosspoll_predictor.routines.history import History
from crosspoll_predictor.routines.units import HOUR, MINUTE, instant

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_PLAIN_DAYS = {DAYS: "every day", DAYS[:5]: "weekdays", DAYS[5:]: "weekends"}


def pattern_of(habit: Habit, record: Record, history: History) -> Pattern:
    action = history.names[history.numbers[habit.action]]
    kind, trigger, when = _trigger(habit, history)
    recent = record.recent()
    tally = f"{recent.hit.sum()} of the last {len(recent.hit)}"
    return Pattern(
        id=habit.id,
        type=kind,
        trigger=trigger,
        action=action.label,
        kind=cast(ActivityKind, action.kind),
        description=f"{when}: {action.label}, {tally}",
        confidence=round(record.confidence, 4),
        occurrences=len(record.done_at),
        last_seen=instant(history.utc[np.searchsorted(history.clock, record.done_at[-1])]),
        decay_rate=round(recent.decay_rate, 4),
    )


def _trigger(habit: Habit, history: History) -> tuple[PatternType, PatternTrigger, str]:
    if not habit.after:
        days = tuple(DAYS[day] for day in habit.days)
        at = f"{habit.at // HOUR:02}:{habit.at % HOUR // MINUTE:02}"
        trigger = PatternTrigger(days=() if days == DAYS else days, at=at)
        return "temporal", trigger, f"{_PLAIN_DAYS.get(days) or _listed(days)} about {at}"
    after = history.names[history.numbers[habit.after]]
    if after.place:
        return "contextual", PatternTrigger(place=after.place), f"at {after.place}"
    if after.kind == "cue":
        return "reactive", PatternTrigger(after=after.label), f"when {after.label}"
    running = f" {habit.repeats} times running" if habit.repeats > 1 else ""
    trigger = PatternTrigger(after=after.label, repeats=habit.repeats)
    return "sequential", trigger, f"after {after.label}{running}"


def _listed(days: tuple[str, ...]) -> str:
    *first, last = (f"{day.title()}s" for day in days)
    return f"{', '.join(first)} and {last}" if first else last
