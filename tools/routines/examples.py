"""What the two forecasters would have been asked about a person, with the answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC

import numpy as np

from crosspoll_events.activities import Activity
from crosspoll_predictor.routines.history import History
from crosspoll_predictor.routines.journal import Journal
from crosspoll_predictor.routines.next_action import next_signals, position_of
from crosspoll_predictor.routines.signals import Signals
from crosspoll_predictor.routines.units import DAY, HOUR, Flags, Floats, seconds
from crosspoll_predictor.routines.within_hour import hour_signals

CHOICES_A_PERSON = 50
QUESTIONS_A_PERSON = 5000
"""Pairs of a moment and an action, before thinning."""
HOURS_A_PERSON = 700
TELLING = ("close on days alike", "on this weekday", "after a trigger")


@dataclass(frozen=True)
class Choice:
    signals: Signals
    chosen: int


@dataclass(frozen=True)
class Hours:
    signals: Signals
    started: Flags
    weights: Floats


def examples(activities: list[Activity], seed: int) -> tuple[list[Choice], list[Hours]]:
    dice = np.random.default_rng(seed)
    journal, choices = Journal(), []
    for activity in activities:
        is_asked = dice.random() < CHOICES_A_PERSON / len(activities) and activity.kind != "cue"
        if is_asked and journal.has_deeds:
            history = History(journal)
            names, signals = next_signals(history, history.present(seconds(activity.time)))
            choices.append(Choice(signals, position_of(activity.action, names, history)))
        journal.record(activity, UTC)
    return choices, list(_hours(History(journal), dice)) if journal.has_deeds else []


def _hours(history: History, dice: np.random.Generator) -> Iterator[Hours]:
    first, last = int(history.clock[0]) + DAY, int(history.clock[-1])
    actions = history.commonest(history.is_deed, 24, at_least=2)
    if first >= last or not len(actions):
        return
    count = min(QUESTIONS_A_PERSON // len(actions), 2 * (last - first) // HOUR + 1)
    just_after = dice.permutation(history.end[history.end > first])[: count // 3] + 1
    moments = np.append(dice.integers(first, last, count), just_after)
    signals = hour_signals(history, moments, actions[None])
    # The future chose these actions, so only those that had already earned a watch may count.
    is_known = history.count(actions, np.array(first - DAY), moments[:, None]) >= 3
    started = history.around(actions, moments[:, None])[1] < HOUR

    # Nearly all hours are plainly empty. Those are thinned, and the rest weighted to make up.
    odds = np.exp(np.max([signals[name] for name in TELLING], axis=0))
    interest = np.minimum(np.where(started, 0.5, 0.04) + odds, 1) * is_known
    room = HOURS_A_PERSON / max(interest.sum(), HOURS_A_PERSON)
    kept = dice.random(interest.shape) < interest * room
    # Likely hours make the cards. Weighting by the signals alone leaves the fit calibrated.
    weights = (1 + np.minimum(odds[kept], 4)) / interest[kept]
    yield Hours(Signals(signals.names, signals.values[kept]), started[kept], weights)
