"""The schedule's rules, composed with those of ingestion, the one task that is done here."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import Field

from crosspoll_common.projection import Change
from crosspoll_common.rules import Job, Rules, State, Timer
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.learning import LearningEnded
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.scheduling import LearningCameDue
from crosspoll_events.settings import DEFAULT_SETTINGS, Settings
from crosspoll_learning_scheduler import deciding, ingestion, projection
from crosspoll_learning_scheduler import state as scheduling
from crosspoll_learning_scheduler.ingestion import Ingestion
from crosspoll_learning_scheduler.planning import with_material
from crosspoll_learning_scheduler.state import Schedule


class SchedulerState(State):
    settings: Settings = DEFAULT_SETTINGS
    schedule: Schedule = Field(default_factory=Schedule)
    ingestion: Ingestion = Field(default_factory=Ingestion)


def evolve(state: SchedulerState, event: Envelope) -> None:
    if isinstance(event.data, SettingsChanged):
        if event.data.settings.learning != state.settings.learning:
            state.schedule.reconsider(event.time)
        state.settings = event.data.settings
    scheduling.evolve(state.schedule, state.settings.learning, event)
    ingestion.evolve(state.ingestion, event)


def decide(state: SchedulerState, event: Envelope, now: datetime) -> Iterator[Event]:
    schedule, settings = state.schedule, state.settings
    for decision in ingestion.decide(state.ingestion, settings, event, now):
        if isinstance(decision, LearningEnded):
            schedule = schedule.after(decision, now)
        yield decision
    tasks = with_material(schedule, ingestion.has_work(state.ingestion, settings))
    yield from deciding.decide(schedule, settings.learning, tasks, event, now)


def project(event: Envelope) -> list[Change]:
    return [*projection.project(event), *ingestion.project(event)]


def jobs(state: SchedulerState) -> Iterator[Job]:
    yield from scheduling.jobs(state.schedule)
    yield from ingestion.jobs(state.ingestion, state.settings)


def forget(state: SchedulerState, expired: HistoryExpired) -> None:
    scheduling.forget(state.schedule, expired)
    ingestion.forget(state.ingestion, expired)


RULES = Rules(
    name="learning_scheduler",
    state=SchedulerState,
    consumes={SettingsChanged, *scheduling.CONSUMES, *ingestion.CONSUMES},
    emits={*deciding.EMITS, *ingestion.EMITS},
    evolve=evolve,
    decide=decide,
    tables=(*projection.TABLES, *ingestion.TABLES),
    project=project,
    forget=forget,
    timer=Timer(
        LearningCameDue,
        lambda state: scheduling.due(state.schedule, state.settings.learning),
        settle=scheduling.REST,
    ),
    jobs=jobs,
)
