"""The bodies of the API's routes for operators."""

from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from crosspoll_client.fields import Name, Request
from crosspoll_events.model import Model


class ServiceStatus(Model):
    name: str
    replicas: tuple[str, ...]
    partitions_owned: int
    checkpoint: int
    lag_events: int
    """How many of the events that it reads are still waiting for it."""
    lag_seconds: float
    """How long the oldest of them has waited."""
    parked_users: int


class Status(Model):
    last_sequence: int
    partitions: int
    services: tuple[ServiceStatus, ...]


class ParkedEvent(Model):
    service: str
    user: str
    sequence: int
    event_type: str
    error: str
    since: AwareDatetime


class ParkedChoice(Request):
    """Which parked events: all that match what is given."""

    service: Name | None = None
    user: Name | None = None
    sequence: Annotated[int, Field(ge=1, lt=2**63)] | None = None


class Released(Model):
    released: tuple[ParkedEvent, ...]
    parked_again: tuple[ParkedEvent, ...]


class Finding(Model):
    check: str
    level: Literal["ok", "warning", "failure"]
    detail: str
    """What was found and, unless all is well, what to do."""


class Expiry(Model):
    """What one run of retention did."""

    events_deleted: int = 0
    uploads_deleted: int = 0
    users_postponed: tuple[str, ...] = ()
    """Some service did not save their state, so nothing of theirs was deleted."""
