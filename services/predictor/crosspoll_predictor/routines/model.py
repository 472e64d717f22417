"""One person's routines."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from crosspoll_events.activities import Activity
from crosspoll_events.routines import Expectation, Pattern
from crosspoll_predictor.routines.discovery import discover
from crosspoll_predictor.routines.forecasting import HourForecaster, NextForecaster, watched
from crosspoll_predictor.routines.habits import Habit, Record
from crosspoll_predictor.routines.history import History
from crosspoll_predictor.routines.journal import Journal
from crosspoll_predictor.routines.occasions import OPEN_FOR, coming
from crosspoll_predictor.routines.units import DAY, Floats, clock_of, seconds
from crosspoll_predictor.routines.wording import pattern_of

MOST_FORGOTTEN = 100
CONFIDENCE_TO_RETURN = 0.5


class Chance(NamedTuple):
    action: str
    probability: float


class Routines(BaseModel):
    latest: datetime | None = None
    journal: Journal = Field(default_factory=Journal)
    habits: list[Habit] = Field(default_factory=list)
    forgotten: dict[str, int] = Field(default_factory=dict)
    """When each was forgotten, in seconds since 1970, by pattern id."""
    reviewed: int | None = None
    """The clock time at which habits were last sought, and the hours before it learned from."""
    next_action: NextForecaster = Field(default_factory=NextForecaster)
    within_hour: HourForecaster = Field(default_factory=HourForecaster)

    def observe(self, activity: Activity, zone: tzinfo) -> None:
        """One that comes late joins the journal, but no forecast is graded on it."""
        time, clock = activity.time.astimezone(UTC), clock_of(activity.time, zone)
        before = self._history()
        if not self.journal.record(activity, zone) or (self.latest and time < self.latest):
            return
        self.latest = time
        if before and activity.kind != "cue":
            self.next_action.learn(before, before.present(clock), activity.action)
        if self.reviewed is None or clock // DAY > self.reviewed // DAY:
            self._review(clock)

    def forget(self, pattern_id: str, now: datetime) -> None:
        # The habit itself stays, unlisted, or it would be found again under another description.
        self.forgotten[pattern_id] = seconds(now)
        by_time = sorted(self.forgotten.items(), key=lambda pair: (pair[1], pair[0]))
        self.forgotten = dict(by_time[-MOST_FORGOTTEN:])

    def expire(self, before: datetime) -> None:
        """Drops what happened before then, unless that is everything."""
        if self.journal.packed and self.journal.newest >= seconds(before):
            self.journal.drop_before(seconds(before))
            history = self._history()
            self.habits = [habit for habit in self.habits if history and habit.is_in(history)]

    def patterns(self, now: datetime, zone: tzinfo) -> list[Pattern]:
        """Best first."""
        if not (self.habits and (history := self._history())):
            return []
        found = [pattern_of(*alive, history) for alive in self._alive(history, now, zone)]
        return sorted(found, key=lambda pattern: (-pattern.confidence, pattern.id))

    def expectations(self, now: datetime, zone: tzinfo) -> list[Expectation]:
        """Soonest first. A probability supposes that nothing more is heard before it is due."""
        if not (self.habits and (history := self._history())):
            return []
        due = [
            (habit, record, occasion)
            for habit, record in self._alive(history, now, zone)
            for occasion in coming(habit, record, history, now, zone)
        ]
        if not due:
            return []
        moments = [history.present(clock_of(max(each.opens, now), zone)) for *_, each in due]
        actions = [[history.numbers[habit.action]] for habit, *_ in due]
        chances = self.within_hour.chances(history, np.array(moments), np.array(actions))
        expected = [
            Expectation(
                pattern=pattern_of(habit, record, history),
                key=occasion.key,
                probability=probability,
                not_before=occasion.opens,
                usual_at=occasion.usual_at,
                expires_at=occasion.opens + OPEN_FOR,
            )
            for (habit, record, occasion), [probability] in zip(due, _plain(chances), strict=True)
        ]
        return sorted(expected, key=lambda each: (each.not_before, each.key))

    def guess(self, now: datetime, zone: tzinfo) -> Chance | None:
        """The likeliest action, given that the person does something now."""
        if not (history := self._history()):
            return None
        names, chances = self.next_action.chances(history, history.present(clock_of(now, zone)))
        best = int(np.argmax(chances))
        return Chance(history.names[names[best]].label, round(float(chances[best]), 4))

    def forecast(self, times: Sequence[datetime], zone: tzinfo) -> list[list[Chance]]:
        """For each time to come, the chances that the commoner actions start within an hour."""
        history = self._history()
        if not (times and history and len(actions := watched(history, self.habits))):
            return [[] for _ in times]
        moments = np.array([history.present(clock_of(time, zone)) for time in times])
        labels = [history.names[action].label for action in actions]
        chances = self.within_hour.chances(history, moments, actions[None])
        return [list(map(Chance, labels, row)) for row in _plain(chances)]

    def _review(self, clock: int) -> None:
        if history := self._history():
            if self.reviewed is not None:
                self.within_hour.learn(history, self.habits, self.reviewed, clock)
            self.habits = discover(history, history.present(clock), self.habits)
            self.reviewed = clock

    def _history(self) -> History | None:
        return History(self.journal) if self.journal.has_deeds else None

    def _alive(
        self, history: History, now: datetime, zone: tzinfo
    ) -> Iterator[tuple[Habit, Record]]:
        clock = clock_of(now, zone)
        for habit in self.habits:
            if not habit.is_in(history):
                continue
            record = Record.of(habit, history, history.present(clock))
            if (forgotten := self.forgotten.get(habit.id)) is not None:
                record = record.since(forgotten + clock - seconds(now) + 1)
                if record.confidence < CONFIDENCE_TO_RETURN:
                    continue
            if record.is_alive(clock):
                yield habit, record


def relearn(
    activities: Iterable[Activity],
    zone: tzinfo,
    forgotten: Mapping[str, datetime],
    is_abandoned: Callable[[], bool] = bool,
) -> Routines:
    """A long history takes minutes, so it stops short once nobody waits for the result."""
    routines = Routines()
    for activity in sorted(activities, key=lambda activity: activity.time.astimezone(UTC)):
        if is_abandoned():
            break
        routines.observe(activity, zone)
    for pattern_id, time in forgotten.items():  # Forgetting only hides, so its turn is no matter.
        routines.forget(pattern_id, time)
    return routines


def _plain(chances: Floats) -> list[list[float]]:
    """Rounded, so that the last bits of one machine's arithmetic never reach the log."""
    rows: list[list[float]] = chances.round(4).tolist()
    return rows
