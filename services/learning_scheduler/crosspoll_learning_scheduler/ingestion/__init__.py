"""What is gathered unasked."""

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


class Ingestion(BaseModel):
    pass


class IngestionWork(Model):
    pass


def evolve(state: Ingestion, event: Envelope) -> None:
    pass


def decide(state: Ingestion, settings: Settings, event: Envelope, now: datetime) -> Iterator[Event]:
    yield from ()


def jobs(state: Ingestion, settings: Settings) -> Iterator[Job]:
    yield from ()


def forget(state: Ingestion, expired: HistoryExpired) -> None:
    pass


def project(event: Envelope) -> Iterator[Change]:
    yield from ()


def has_work(state: Ingestion, settings: Settings) -> bool:
    return False
