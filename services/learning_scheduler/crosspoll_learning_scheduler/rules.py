from collections.abc import Iterator
from datetime import datetime

from pydantic import Field

from crosspoll_common.rules import Rules, State
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.settings import DEFAULT_SETTINGS, Settings
from crosspoll_learning_scheduler import ingestion
from crosspoll_learning_scheduler.ingestion import Ingestion


class SchedulerState(State):
    settings: Settings = DEFAULT_SETTINGS
    ingestion: Ingestion = Field(default_factory=Ingestion)


def evolve(state: SchedulerState, event: Envelope) -> None:
    if isinstance(event.data, SettingsChanged):
        state.settings = event.data.settings
    ingestion.evolve(state.ingestion, event)


def decide(state: SchedulerState, event: Envelope, now: datetime) -> Iterator[Event]:
    yield from ingestion.decide(state.ingestion, state.settings, event, now)


RULES = Rules(
    name="learning_scheduler",
    state=SchedulerState,
    consumes={SettingsChanged, *ingestion.CONSUMES},
    emits=ingestion.EMITS,
    evolve=evolve,
    decide=decide,
    tables=ingestion.TABLES,
    project=ingestion.project,
    forget=lambda state, expired: ingestion.forget(state.ingestion, expired),
    jobs=lambda state: ingestion.jobs(state.ingestion, state.settings),
)
