"""The two forecasters. Each corrects a prior opinion by what has proved true of this person."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from crosspoll_predictor.routines.evidence import Evidence
from crosspoll_predictor.routines.habits import Habit
from crosspoll_predictor.routines.history import History
from crosspoll_predictor.routines.next_action import next_signals, position_of
from crosspoll_predictor.routines.prior import Prior
from crosspoll_predictor.routines.priors import next_action, within_hour
from crosspoll_predictor.routines.signals import Signals
from crosspoll_predictor.routines.units import DAY, HOUR, Flags, Floats, Ints
from crosspoll_predictor.routines.within_hour import hour_signals

STEADY, HIGHEST_FLOOR = 0.7, 0.72
MOST_WATCHED = 24
HOURS_GRADED = 96
"""At one review. Later hours of a long silence have nothing more to teach."""

_NEXT, _HOUR = Prior.parse(next_action.TABLE), Prior.parse(within_hour.TABLE)
# How far one person's weight on each term is expected to lie from zero.
_NEXT_SPREAD = np.array([0.1, *[0.04] * len(_NEXT.names)])
_HOUR_SPREAD = np.array([0.1, *[0.05] * len(_HOUR.names)])
_NEXT_HALF_LIFE = 1000
"""In deeds."""
_HOUR_HALF_LIFE = 45 * DAY


class NextForecaster(Evidence):
    """Which action it will be: a conditional logit over the candidates."""

    def chances(self, history: History, moment: int) -> tuple[Ints, Floats]:
        """What they leave of 1 is the chance of something new."""
        names, opinion, terms = _next_terms(history, moment)
        return names, _softmax(opinion + terms @ self.weights(_NEXT.digest, _NEXT_SPREAD))[:-1]

    def learn(self, history: History, moment: int, action: str) -> None:
        names, opinion, terms = _next_terms(history, moment)
        slope = partial(_choice_slope, opinion, terms, position_of(action, names, history))
        self.add(_NEXT.digest, _NEXT_SPREAD, slope, fade=0.5 ** (1 / _NEXT_HALF_LIFE))


class HourForecaster(Evidence):
    """Whether an action starts within an hour: a logistic model."""

    def chances(self, history: History, moments: Ints, actions: Ints) -> Floats:
        signals = hour_signals(history, moments, actions)
        opinion, terms = _hour_terms(signals)
        chances = _logistic(opinion + terms @ self.weights(_HOUR.digest, _HOUR_SPREAD))
        return np.where(chances >= 0.5, np.maximum(chances, _steady_record(signals)), chances)

    def learn(self, history: History, habits: Sequence[Habit], start: int, end: int) -> None:
        """Grades the hours that closed from `start` to `end`: the clock's, and the habits'."""
        first, last = start - HOUR, min(end - HOUR, start + HOURS_GRADED * HOUR)
        hours = np.arange(first + -first % HOUR, last, HOUR)
        occasions = [
            (moment, history.numbers[habit.action])
            for habit in habits
            if habit.is_in(history)
            for moment in habit.openings(history, first, last)
        ]
        questions = [(hours, watched(history)[None])]
        if occasions:
            pairs = np.array(occasions)
            questions.append((pairs[:, 0], pairs[:, 1:]))
        graded = [_graded(history, *each) for each in questions if each[0].size and each[1].size]
        if graded:
            slope = partial(_outcome_slope, *map(np.concatenate, zip(*graded, strict=True)))
            fade = 0.5 ** ((end - start) / _HOUR_HALF_LIFE)
            self.add(_HOUR.digest, _HOUR_SPREAD, slope, fade=fade)


def watched(history: History, habits: Sequence[Habit] = ()) -> Ints:
    """The actions that are worth a forecast."""
    common = history.commonest(history.is_deed, MOST_WATCHED, at_least=3)
    habitual = [history.numbers[habit.action] for habit in habits if habit.is_in(history)]
    return np.array(sorted({*common.tolist(), *habitual}), dtype=int)


def _next_terms(history: History, moment: int) -> tuple[Ints, Floats, Floats]:
    names, signals = next_signals(history, moment)
    opinion, scaled = _NEXT.opinion(signals)
    return names, opinion, np.column_stack([opinion, scaled])


def _steady_record(signals: Signals) -> Floats:
    """A cautious reading of a long, good and unbroken record at this time of day, or else 0.

    It is a floor for a likely action, so that the card for a steady habit does not come and go
    with weak signals.
    """
    hits, misses = np.exp(signals["hits on days alike"]), np.exp(signals["misses on days alike"])
    record = hits / (hits + misses + 1.6)
    is_unbroken = signals["misses running on days alike"] < np.log1p(1.5)
    is_due = signals["times in the last 3 hours"] == 0
    is_steady = (record >= STEADY) & is_unbroken & is_due
    return np.where(is_steady, np.minimum(record, HIGHEST_FLOOR), 0)


def _hour_terms(signals: Signals) -> tuple[Floats, Floats]:
    opinion, scaled = _HOUR.opinion(signals)
    # Most of the evidence is from unlikely hours, and says little of the few that make cards.
    # So the signals' terms give way there to one that only likely hours inform.
    unlikely = _logistic(-opinion)[..., None] * scaled
    return opinion, np.concatenate([_logistic(2 * opinion + 1)[..., None], unlikely], axis=-1)


def _graded(history: History, moments: Ints, actions: Ints) -> tuple[Floats, Floats, Flags]:
    opinion, terms = _hour_terms(hour_signals(history, moments, actions))
    started = history.around(actions, moments[:, None])[1] < HOUR
    is_known = history.count(actions, history.clock[:1], moments[:, None]) >= 3
    return opinion[is_known], terms[is_known], started[is_known]


def _choice_slope(
    opinion: Floats, terms: Floats, chosen: int, weights: Floats
) -> tuple[Floats, Floats]:
    chances = _softmax(opinion + terms @ weights)
    centred = terms - chances @ terms
    return centred[chosen], centred.T * chances @ centred


def _outcome_slope(
    opinion: Floats, terms: Floats, started: Flags, weights: Floats
) -> tuple[Floats, Floats]:
    chances = _logistic(opinion + terms @ weights)
    return (started - chances) @ terms, terms.T * (chances * (1 - chances)) @ terms


def _softmax(scores: Floats) -> Floats:
    odds: Floats = np.exp(scores - scores.max())
    return odds / float(odds.sum())


def _logistic(scores: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(scores / 2)
