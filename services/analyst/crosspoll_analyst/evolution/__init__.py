"""The prompts' versions and trials."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel

from crosspoll_common.projection import Change, Table
from crosspoll_common.rules import Job
from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.model import Model
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.settings import Settings

CONSUMES: set[type[Event]] = set()
EMITS: set[type[Event]] = set()
TABLES: tuple[Table, ...] = ()


class Evolution(BaseModel):
    pass


class EvolutionWork(Model):
    pass


def evolve(state: Evolution, event: Envelope) -> None:
    pass


def decide(state: Evolution, settings: Settings, event: Envelope, now: datetime) -> Iterator[Event]:
    yield from ()


def jobs(state: Evolution, settings: Settings) -> Iterator[Job]:
    yield from ()


def forget(state: Evolution, expired: HistoryExpired) -> None:
    pass


def project(event: Envelope) -> Iterator[Change]:
    yield from ()


class InUse(Model):
    pass


def in_use(state: Evolution, settings: Settings) -> InUse:
    return InUse()
