"""Keeps answers as preference data, batches them, and promotes a twin that has earned it."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import Field

from crosspoll_common.rules import Job, Rules, State, Timer
from crosspoll_dpo_exporter import projection, sharing
from crosspoll_dpo_exporter.batching import Ledger
from crosspoll_dpo_exporter.refining import Refining
from crosspoll_dpo_exporter.sharing import Sharing
from crosspoll_events import training
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.frames import FrameBuilt
from crosspoll_events.refinement import (
    BatchCut,
    BatchRequested,
    BatchWritten,
    ExporterWoke,
    PromptKept,
)
from crosspoll_events.settings import DEFAULT_SETTINGS, Settings
from crosspoll_events.twin import InferenceEnded, InferenceRequested


class ExporterState(State):
    settings: Settings = DEFAULT_SETTINGS
    sharing: Sharing = Field(default_factory=Sharing)
    ledger: Ledger = Field(default_factory=Ledger)
    refining: Refining = Field(default_factory=Refining)


def evolve(state: ExporterState, event: Envelope) -> None:
    if isinstance(event.data, SettingsChanged):
        state.settings = event.data.settings
    state.sharing.evolve(event)
    state.ledger.evolve(event)
    state.refining.evolve(event, state.ledger.count)


def decide(state: ExporterState, event: Envelope, now: datetime) -> Iterator[Event]:
    yield from state.ledger.cuts(state.settings.feedback, event.id, now)
    yield from state.refining.decide(event.data, state.settings.feedback, now)


def due(state: ExporterState) -> datetime | None:
    times = (part.due(state.settings.feedback) for part in (state.ledger, state.refining))
    return min(filter(None, times), default=None)


def jobs(state: ExporterState) -> Iterator[Job]:
    yield from state.ledger.jobs(state.settings, dict(state.sharing.local_only))
    if (run := state.refining.run) and state.ledger.has_prompts_through(run.through):
        yield state.refining.job(run, state.settings.prediction.max_predictions_per_run)


RULES = Rules(
    name="dpo_exporter",
    state=ExporterState,
    consumes={
        *sharing.EVENTS,
        BatchRequested,
        BatchWritten,
        ExporterWoke,
        FeedbackRecorded,
        FrameBuilt,
        InferenceEnded,
        InferenceRequested,
        PromptKept,
        SettingsChanged,
        training.TwinRollbackRequested,
        training.TrainingCancelled,
        training.TrainingFailed,
        training.TrainingRequested,
        training.TrainingStarted,
        training.TwinServed,
        training.TwinServerStopped,
        training.TwinTrained,
    },
    emits={
        BatchCut,
        training.TrainingQueued,
        training.TwinDeclined,
        training.TwinPromoted,
        training.TwinRolledBack,
    },
    evolve=evolve,
    decide=decide,
    timer=Timer(ExporterWoke, due),
    jobs=jobs,
    forget=lambda state, expired: state.refining.forget(expired),
    tables=projection.TABLES,
    project=projection.project,
)
