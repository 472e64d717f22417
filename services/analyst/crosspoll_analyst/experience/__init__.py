"""What past cases teach."""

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


class Experience(BaseModel):
    pass


class ExperienceWork(Model):
    pass


def evolve(state: Experience, event: Envelope) -> None:
    pass


def decide(
    state: Experience, settings: Settings, event: Envelope, now: datetime
) -> Iterator[Event]:
    yield from ()


def jobs(state: Experience, settings: Settings) -> Iterator[Job]:
    yield from ()


def forget(state: Experience, expired: HistoryExpired) -> None:
    pass


def project(event: Envelope) -> Iterator[Change]:
    yield from ()


class Lessons(Model):
    pass


def lessons(state: Experience, settings: Settings) -> Lessons:
    return Lessons()


def chain(state: Experience, settings: Settings, now: datetime) -> tuple[str, ...]:
    return settings.research_chain
