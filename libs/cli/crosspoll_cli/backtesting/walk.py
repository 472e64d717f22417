"""Test, then train: one person's rows in order, with every forecast made before its outcome."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal, NamedTuple

from crosspoll_cli.backtesting.baselines import RAW_RULES, Baselines
from crosspoll_cli.backtesting.scores import MODEL, THRESHOLDS, Scores
from crosspoll_cli.backtesting.styles import write_like
from crosspoll_collector.history import Row
from crosspoll_predictor.routines import Routines, action_key

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
UNTESTED_ROWS = 20
UNTESTED_DAYS = 7 * DAY
LONGEST_SILENCE = 42 * DAY
"""No pattern outlives it, so nothing is forecast further into a gap."""


class Prediction(NamedTuple):
    task: Literal["next", "hour"]
    user: str
    time: str
    action: str
    probability: float


def backtest(rows: Iterable[Row], zone: tzinfo | None) -> tuple[Scores, list[Prediction]]:
    """Without a zone, each row's own offset is the person's wall clock."""
    people: dict[str, list[Row]] = defaultdict(list)
    for row in sorted(rows, key=_instant):
        people[row.user].append(row)
    scores = Scores(people=len(people), rows=sum(map(len, people.values())))
    walks = (_Walk(people[user], zone, scores) for user in sorted(people))
    return scores, [prediction for walk in walks for prediction in walk.predictions()]


class _Walk:
    def __init__(self, rows: list[Row], zone: tzinfo | None, scores: Scores) -> None:
        self.rows, self.zone, self.scores = rows, zone, scores
        self.times = [_instant(row) for row in rows]
        self.actions = [action_key(row.activity.action) for row in rows]
        self.routines, self.baselines = Routines(), Baselines()
        self.past: list[Row] = []
        self.spellings: dict[str, str] = {}
        self.carded: set[str] = set()

    def predictions(self) -> Iterator[Prediction]:
        for row, time, action in zip(self.rows, self.times, self.actions, strict=True):
            if self.past:
                self._deal_cards(time)
                yield from self._test_hours(time)
            if len(self.past) >= UNTESTED_ROWS:
                yield self._test_next(row, action)
            self.routines.observe(row.activity, self._zone(row))
            self.baselines.observe(time.astimezone(self._zone(row)), action)
            self.spellings[action] = row.activity.action
            self.past.append(row)

    def _test_next(self, row: Row, action: str) -> Prediction:
        time = row.activity.time.astimezone(self._zone(row))
        guess = self.routines.guess(time, self._zone(row))
        assert guess, "A log has no cues, so there is a deed to go by."
        for name, chance in ({MODEL: guess} | self.baselines.guesses(time)).items():
            self.scores.next[name].add(chance.probability, action_key(chance.action) == action)
        spelled = self.spellings[action_key(guess.action)]
        return Prediction("next", row.user, row.written, spelled, guess.probability)

    def _test_hours(self, until: datetime) -> Iterator[Prediction]:
        last = self.past[-1]
        zone, since = self._zone(last), _instant(last)
        final = _start_of_hour(until, zone)
        if final <= since or final < self.times[0] + UNTESTED_DAYS:
            return
        self.scores.starts += len(self._starting(final))  # Earlier hours of the gap are empty.
        first = _start_of_hour(since, zone) + HOUR
        count = min(final - first, LONGEST_SILENCE) // HOUR + 1
        hours = [first + n * HOUR for n in range(count)]
        hours = [hour for hour in hours if hour >= self.times[0] + UNTESTED_DAYS]
        for hour, chances in zip(hours, self.routines.forecast(hours, zone), strict=True):
            starting = self._starting(hour)
            for action, probability in self.baselines.rules(hour.astimezone(zone)):
                self.scores.hour[RAW_RULES].add(probability, action in starting)
            for action, probability in chances:
                self.scores.hour[MODEL].add(probability, action_key(action) in starting)
                if probability >= min(THRESHOLDS):
                    time, spelled = write_like(hour, self.past), self.spellings[action_key(action)]
                    yield Prediction("hour", last.user, time, spelled, probability)

    def _deal_cards(self, until: datetime) -> None:
        """As the predictor does: plan ahead, look afresh when one is due, and give each once."""
        zone, now = self._zone(self.past[-1]), _instant(self.past[-1])
        until = min(until, now + LONGEST_SILENCE)
        while now < until:
            wake = now + DAY
            for expected in self.routines.expectations(now, zone):
                if expected.probability < min(THRESHOLDS) or expected.key in self.carded:
                    continue
                if expected.not_before > now:
                    wake = min(wake, expected.not_before)
                else:
                    self.carded.add(expected.key)
                    came_true = action_key(expected.pattern.action) in self._starting(now)
                    self.scores.cards.add(expected.probability, came_true)
            now = wake

    def _starting(self, moment: datetime) -> set[str]:
        first, end = (bisect_left(self.times, edge) for edge in (moment, moment + HOUR))
        return set(self.actions[max(first, len(self.past)) : end])

    def _zone(self, row: Row) -> tzinfo:
        return self.zone or row.activity.time.tzinfo or UTC


def _instant(row: Row) -> datetime:
    return row.activity.time.astimezone(UTC)


def _start_of_hour(time: datetime, zone: tzinfo) -> datetime:
    return time.astimezone(zone).replace(minute=0, second=0, microsecond=0).astimezone(UTC)
