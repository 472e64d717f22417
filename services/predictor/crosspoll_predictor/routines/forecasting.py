"""The two forecasters. Each corrects a prior opinion by what has proved true of this person."""

from collections.abc import Sequence

import numpy as np

from crosspoll_predictor.routines.evidence import Evidence
from crosspoll_predictor.routines.habits import Habit
from crosspoll_predictor.routines.history import History
from crosspoll_predictor.routines.next_action import next_signals
from crosspoll_predictor.routines.units import Floats, Ints
from crosspoll_predictor.routines.within_hour import hour_signals


def watched(history: History, habits: Sequence[Habit] = ()) -> Ints:
    common = history.commonest(history.is_deed, 24, at_least=3)
    habitual = [history.numbers[habit.action] for habit in habits if habit.is_in(history)]
    return np.union1d(common, np.array(habitual, dtype=int))


class NextForecaster(Evidence):
    def learn(self, history: History, moment: int, action: str) -> None:
        pass

    def chances(self, history: History, moment: int) -> tuple[Ints, Floats]:
        names, signals = next_signals(history, moment)
        return names, np.exp(signals.values[:-1, signals.names.index("after this deed, near")])


class HourForecaster(Evidence):
    def learn(self, history: History, start: int, end: int) -> None:
        pass

    def chances(self, history: History, moments: Ints, actions: Ints) -> Floats:
        signals = hour_signals(history, moments, actions)
        best = ("on days as due", "after this run", "after a trigger")
        odds = signals.values[..., [signals.names.index(name) for name in best]].max(-1)
        chances: Floats = 1 / (1 + np.exp(-odds))
        return chances
