"""Signals of which action it is, given that the person does something now.

Most are votes: each past deed votes for its action, as strongly as its circumstances resemble
the present ones. There is a candidate for each name in the journal, then one for anything new.
"""

from collections.abc import Iterator

import numpy as np

from crosspoll_predictor.routines.history import History
from crosspoll_predictor.routines.journal import deed_key
from crosspoll_predictor.routines.signals import Signal, Signals, regularity
from crosspoll_predictor.routines.units import (
    DAY,
    HOUR,
    MINUTE,
    NEVER,
    SATURDAY,
    WEEK,
    Flags,
    Floats,
    Ints,
    around_the_clock,
    bell,
    faded,
    log_span,
    weekday,
)

DEEDS_COMPARED = 2000
DAWN = 4 * HOUR
NOTHING = -1


def next_signals(history: History, moment: int) -> tuple[Ints, Signals]:
    """The names of the candidates, and a row of signals for each and for anything new."""
    poll = _Poll(history, moment)
    signals = [*_by_habit(poll), *_by_time(poll), *_by_sequence(poll), *_by_recency(poll)]
    is_new = np.arange(poll.size) == poll.size - 1
    return poll.candidates, Signals.of((poll.size,), [*signals, ("is new", is_new)])


def position_of(action: str, candidates: Ints, history: History) -> int:
    """Its row of signals, which is the last if it is new."""
    found = np.flatnonzero(candidates == history.numbers.get(deed_key(action), NOTHING))
    return int(found[0]) if len(found) else len(candidates)


class _Poll:
    """Arrays of circumstances have an element for each past deed, and a last one for now."""

    def __init__(self, history: History, moment: int) -> None:
        self.history, self.moment = history, moment
        self.rows = history.deeds[-DEEDS_COMPARED:]
        self.candidates, self.action = np.unique(history.name[self.rows], return_inverse=True)
        self.size = len(self.candidates) + 1
        self.clock = np.append(history.clock[self.rows], moment)
        self.age = moment - self.clock[:-1]
        # By deeds as well as by days, so that a holiday does not wipe the slate.
        self.order = np.arange(len(self.rows))[::-1]
        self.weight = np.maximum(faded(self.age - self.age[-1], 4 * WEEK), faded(self.order, 40))
        self.off_time = around_the_clock(self.age)
        self.near = self.weight * bell(self.off_time, 90 * MINUTE)

        was_new = history.own_gap[self.rows] == NEVER
        novelty = (self.weight @ was_new + 0.5) / (self.weight.sum() + 1)
        self.usual = self.votes(self.weight) / self.weight.sum() * (1 - novelty / 2)
        self.usual[-1] = novelty / 2
        self.at_this_time = self.shares(self.near, self.usual)

    def votes(self, weights: Floats | Flags) -> Floats:
        return np.bincount(self.action, weights, self.size).astype(float)

    def shares(self, weights: Floats, prior: Floats, strength: float = 2) -> Floats:
        votes = self.votes(weights)
        shares: Floats = (votes + strength * prior) / (votes.sum() + strength)
        return shares

    def before(self, values: Ints, steps: int = 1) -> Ints:
        """For each deed and for now, the value of the deed so many steps earlier."""
        return np.concatenate([np.full(steps, NOTHING), values])[: len(self.clock)]


def _same(circumstance: Ints | Flags) -> Flags:
    same: Flags = circumstance[:-1] == circumstance[-1]
    return same


def _log(shares: Floats) -> Floats:
    floored: Floats = shares + 0.001
    return np.log(floored)


def _by_habit(poll: _Poll) -> Iterator[Signal]:
    yield "deeds known", np.log(poll.weight.sum())
    yield from regularity(poll.history, np.array(poll.moment))
    yield "times", np.log1p(poll.votes(poll.weight))
    yield "usually", _log(poll.usual)
    yield "this week", _log(poll.shares(faded(poll.age - poll.age[-1], 4 * DAY), poll.usual))
    yield "of late", _log(poll.shares(faded(poll.order, 4), poll.usual, 1))


def _by_time(poll: _Poll) -> Iterator[Signal]:
    days = weekday(poll.clock - DAWN)
    alike, same = _same(days >= SATURDAY), _same(days)
    close = poll.weight * bell(poll.off_time, 20 * MINUTE)
    on_time = poll.shares(close, poll.at_this_time)
    kindred = _kinship(poll, days)[days[:-1]]
    yield "deeds near this time", np.log1p(poll.near.sum())
    yield "near this time", _log(poll.at_this_time)
    yield "at this time", _log(on_time)
    yield "to the minute", _log(poll.shares(close * bell(poll.off_time, 6 * MINUTE), on_time))
    yield "near this time lately", _log(poll.shares(poll.near * faded(poll.age, WEEK), poll.usual))
    yield "on days alike", _log(poll.shares(poll.near * alike, poll.at_this_time))
    yield "on this weekday", _log(poll.shares(poll.weight * same, poll.usual, 4))
    yield "near on this weekday", _log(poll.shares(poll.near * same, poll.at_this_time))
    yield "at this time of the week", _log(poll.shares(close * same, on_time, 1))
    yield "deeds at this time of the week", np.log1p(close @ same)
    yield "on kindred weekdays", _log(poll.shares(close * kindred, poll.at_this_time, 1))
    yield "near on kindred weekdays", _log(poll.shares(poll.near * kindred, poll.at_this_time))
    yield "on days alike at any time", _log(poll.shares(poll.weight * alike, poll.usual, 4))
    yield "times at this time", np.log(poll.votes(close * faded(poll.age, 2 * WEEK)) + 0.2)


def _kinship(poll: _Poll, days: Ints) -> Floats:
    """How much each weekday's timetable resembles today's."""
    slots = poll.action * 12 + poll.clock[:-1] % DAY // (2 * HOUR)
    width = poll.size * 12
    timetables = np.bincount(days[:-1] * width + slots, poll.weight, 7 * width).reshape(7, width)
    timetables = timetables / (np.linalg.norm(timetables, axis=1, keepdims=True) + 1e-9)
    kinship: Floats = (timetables @ timetables[days[-1]]) ** 2
    return kinship


def _by_sequence(poll: _Poll) -> Iterator[Signal]:
    history = poll.history
    pause = log_span(np.diff(poll.clock, prepend=poll.clock[0] - DAY))
    same_pause = poll.weight * bell(pause[:-1] - pause[-1], 0.6)
    same_last = _same(poll.before(poll.action))
    after = poll.weight * same_last
    followed = poll.shares(after, poll.usual, 3)
    after_two = after * _same(poll.before(poll.action, 2))
    after_run = after * _same(poll.before(history.run[poll.rows]))
    yield "pause", pause[-1]
    yield "after such a pause", _log(poll.shares(same_pause, poll.usual))
    yield "after this deed", _log(followed)
    yield "times after this deed", np.log1p(after.sum())
    yield "after these two", _log(poll.shares(after_two, followed))
    yield "after this run", _log(poll.shares(after_run, followed))
    yield "after this deed and pause", _log(poll.shares(same_pause * same_last, followed))
    yield "after this deed, near", _log(poll.shares(poll.near * same_last, poll.at_this_time))
    yield "after such a pause, near", _log(poll.shares(poll.near * same_pause, poll.at_this_time))

    day = (poll.clock - DAWN) // DAY
    position = np.minimum(np.arange(len(day)) - np.searchsorted(day, day), 4)
    yield "at this point of the day", _log(poll.shares(poll.weight * _same(position), poll.usual))

    is_place = np.array([name.kind in ("arrival", "visit") for name in history.names])
    is_cue = np.array([name.kind == "cue" for name in history.names])
    for name, among, lasts in ("place", is_place, DAY), ("cue", is_cue, HOUR):
        context = _context(poll, among, lasts)
        same = poll.weight * _same(context) * (context[-1] != NOTHING)
        yield f"lift from the {name}", _log(poll.shares(same, poll.usual)) - _log(poll.usual)


def _context(poll: _Poll, among: Flags, lasts: int) -> Ints:
    """The last of those names that was known before each deed, and is now."""
    history = poll.history
    rows = np.flatnonzero(among[history.name])
    if not len(rows):
        return np.full(len(poll.clock), NOTHING)
    known = np.searchsorted(history.clock[rows], poll.clock)
    last = rows[known - 1]
    holds = (known > 0) & (poll.clock - history.clock[last] < lasts)
    return np.where(holds, history.name[last], NOTHING)


def _by_recency(poll: _Poll) -> Iterator[Signal]:
    since = np.append(poll.history.around(poll.candidates, np.array(poll.moment))[0], NEVER)
    gaps = poll.history.own_gap[poll.rows]
    times = poll.votes(poll.weight) + 1
    stretch = log_span(gaps) - log_span(since)[poll.action]
    yield "since", log_span(since)
    yield "just done", faded(since, HOUR)
    yield "gaps like this", np.log((poll.votes(poll.weight * bell(stretch, 0.4)) + 0.2) / times)
    yield "gaps as long", np.log((poll.votes(poll.weight * (stretch > 0)) + 0.5) / times)
    for steps in 1, 2, 3:
        yield f"was {steps} back", poll.votes(poll.order == steps - 1)
    repeated = poll.weight * (poll.before(poll.action)[:-1] == poll.action)
    yield "repeats", np.log((repeated.sum() + 0.5) / (poll.weight.sum() + 2))

    done_today = since <= (poll.moment - DAWN) % DAY
    again = gaps <= (poll.clock[:-1] - DAWN) % DAY
    yield "done today", done_today
    yield "again today", done_today * np.log((poll.votes(poll.weight * again) + 0.3) / times)
