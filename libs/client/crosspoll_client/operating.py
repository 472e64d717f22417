"""What only an operator may see and do."""

from datetime import date
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from crosspoll_client.fields import Name, Request
from crosspoll_client.learned import Spend
from crosspoll_client.transport import Transport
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


class DaySpend(Model):
    day: date
    """In UTC."""
    usd: dict[str, float]
    """By purpose."""


class UserSpend(Model):
    user: str
    usd: dict[str, float]
    """By purpose, over the report's days."""
    month: Spend
    today: dict[str, Spend]
    """By purpose. Their day and month are those of their own time zone."""


class SpendReport(Model):
    """What is reserved for a call under way counts as spent."""

    month: Spend
    """Of all users, against the server's cap."""
    days: tuple[DaySpend, ...]
    """The latest first. They leave out whoever has been erased."""
    users: tuple[UserSpend, ...]
    """The twenty who spent most in those days."""
    other_users: int


class AllowanceUse(Model):
    """The calls to an outside service since midnight UTC."""

    service: str
    name: str
    calls: int
    daily: int | None
    """What its plan allows, if that limits the day."""
    by_user: dict[str, int]
    """The twenty who made most."""


class ChainEvent(Model):
    """An event without its content. One that cannot be read has no id, time or source."""

    sequence: int
    user: str
    type: str
    id: str | None
    time: AwareDatetime | None
    source: str | None
    cause: int | None
    """The sequence of the event that led to it, if that is still in the log."""
    note: str
    """Why it was parked, or which rail stopped it. Never a person's text."""


class Chain(Model):
    correlation_id: str | None
    focus: int
    """The sequence of the event that was asked about."""
    events: tuple[ChainEvent, ...]
    """In the log's order: the 300 nearest to the focus."""
    left_out: int


class OperatingApi(Transport):
    """Each takes an operator's token."""

    def status(self) -> Status:
        return Status.model_validate(self.call("GET", "/status"))

    def doctor(self) -> list[Finding]:
        return [Finding.model_validate(finding) for finding in self.call("GET", "/doctor")]

    def parked(self) -> list[ParkedEvent]:
        return [ParkedEvent.model_validate(event) for event in self.call("GET", "/parked")]

    def release_parked(
        self,
        how: Literal["retry", "skip"],
        sequence: int | None = None,
        *,
        service: str | None = None,
        user: str | None = None,
    ) -> Released:
        """All that match what is given. A skip is for good."""
        choice = {"sequence": sequence, "service": service, "user": user}
        return Released.model_validate(self.call("POST", f"/parked/{how}", json=choice))

    def spend(self, days: int | None = None) -> SpendReport:
        return SpendReport.model_validate(self.call("GET", "/spend", params={"days": days}))

    def allowances(self) -> list[AllowanceUse]:
        return [AllowanceUse.model_validate(use) for use in self.call("GET", "/allowances")]

    def chain(self, of: int | str, *, user: str | None = None) -> Chain:
        """By an event's sequence, or the id of an event, a chain or a card."""
        return Chain.model_validate(self.call("GET", "/chain", params={"id": of, "user": user}))
