"""Frames written by hand, and a predictor that has only the rules that a test is about."""

from crosspoll_common.testing import given
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.frames import (
    CalendarContext,
    ContextFrame,
    FrameBuilt,
    Observation,
    TaskContext,
    TemporalContext,
)
from crosspoll_events.predictions import PredictionsMade
from crosspoll_events.settings_text import checked, resolve
from crosspoll_predictor.rules import rules_with
from tests.unit.collector.samples import at

_TEMPORAL = TemporalContext(
    local_time="09:00",
    day_of_week="monday",
    time_block="morning",
    is_work_hours=True,
    is_weekend=False,
)


def frame(now, *today, tomorrow=(), due=(), overdue=(), added=None, **calendar):
    added = added or at("00:00")
    source = Observation(
        source_id="work", label="Work", event_id="read", read_at=added, first_read_at=added
    )
    content = ContextFrame(
        id=now.isoformat(),
        timestamp=now,
        user_id="owner",
        calendar=CalendarContext(today_remaining=today, tomorrow_preview=tomorrow, **calendar),
        tasks=TaskContext(due_soon=due, overdue=overdue),
        temporal=_TEMPORAL,
        observations=[source],
    )
    return FrameBuilt(frame=content, digest="")


def predictor(*rules, settings=None):
    chosen = SettingsChanged(settings=resolve(checked(settings or {})))
    return given(rules_with({rule.__name__: rule for rule in rules}), chosen, now=at("00:00"))


def see(scenario, now, *today, **rest):
    scenario.now = now
    return scenario.when(frame(now, *today, **rest))


def made(scenario):
    batches = (d.predictions for d in scenario.decisions if isinstance(d, PredictionsMade))
    return [prediction for batch in batches for prediction in batch]


def texts(scenario):
    return [prediction.prediction for prediction in made(scenario)]
