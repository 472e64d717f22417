"""Events about the services themselves. The runtime handles them; rules never see them."""

from datetime import datetime

from pydantic import AwareDatetime, Field

from crosspoll_events.envelope import Event, Retention


class EventParked(Event):
    """The source service could not handle an event. That user's later events wait behind it."""

    retention = Retention.FOREVER

    sequence: int
    event_type: str
    error: str


class ParkedEventRetried(Event):
    """An operator asks a service to try a parked event again."""

    retention = Retention.FOREVER

    service: str
    sequence: int


class ParkedEventSkipped(Event):
    """An operator tells a service to pass over a parked event."""

    retention = Retention.FOREVER

    service: str
    sequence: int


class HistoryExpired(Event):
    """Each service drops the user's old rows and saves its state. Then old events can go."""

    retention = Retention.CONTEXT

    before: dict[str, AwareDatetime] = Field(default_factory=dict)
    """The cut-off for each kind of retention."""

    def covers(self, retention: Retention, time: datetime) -> bool:
        return retention in self.before and time < self.before[retention]


class RetentionApplied(Event):
    """A run of retention ended. It is the `system` user's."""

    retention = Retention.CONTEXT

    as_of: AwareDatetime
    """The instant from which ages were counted."""
    events_deleted: int
    users_postponed: int = 0
    """How many have expired events that a service still needed."""


class StateSaved(Event):
    """The source service's whole state for a user. A rebuild takes it in place of what expired."""

    retention = Retention.UNTIL_SUPERSEDED

    state_version: int
    text: str
    """A piece of the state's JSON, whose shape is the service's own business."""
    part: int = 1
    parts: int = 1
