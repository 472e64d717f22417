"""Calendars, task lists and devices: what the collector is told, and what it observes."""

from typing import Literal

from pydantic import AwareDatetime

from crosspoll_events.agenda import CalendarEvent, Review, Task
from crosspoll_events.envelope import Event, Firing, Retention
from crosspoll_events.model import Model
from crosspoll_events.observations import Fix, Forecast, Message, Signal

Via = Literal["url", "file", "upload", "connector", "push"]
Cadence = Literal["calendar", "location", "weather"]
"""Which of the `collection` settings says how often a source is read."""
UPLOADS = "uploads"
"""The kind of document that an uploaded source is stored as."""


class SourceAdded(Event):
    """Adding a source that exists reads it again, and replaces it only if that works."""

    retention = Retention.FOREVER

    source_id: str
    label: str
    """A host or a file's name: nothing that would let a reader of the log open it."""
    via: Via
    sealed_location: str
    """The URL, the path, the upload's hash or the connector's options, encrypted."""
    connector: str = ""
    """Its entry point's name."""
    trusted: bool = False
    """The source may be on a private address."""
    local_only: bool = False
    """Keep it from hosted models. Leaving this off does not undo an earlier choice."""


class SourceSharingChanged(Event):
    """The person chose whether hosted models may see what comes from a source."""

    retention = Retention.FOREVER

    source_id: str
    local_only: bool


class SourceRemoved(Event):
    """It is no longer read, and what it held is forgotten."""

    retention = Retention.FOREVER

    source_id: str


class SyncRequested(Event):
    """Someone wants a source read now, or its file was saved."""

    retention = Retention.CONTEXT

    source_id: str


class CollectorWoke(Firing):
    """A source is due to be read, or the passing of time has changed the frame."""

    retention = Retention.CONTEXT


class SourceRead(Event):
    """All that a source holds for the days around now."""

    retention = Retention.CONTEXT

    source_id: str
    request_id: str
    kind: str
    title: str = ""
    digest: str
    """Of what was read, which tells the next read whether it has anything to report."""
    window_end: AwareDatetime
    events: tuple[CalendarEvent, ...] = ()
    tasks: tuple[Task, ...] = ()
    reviews: tuple[Review, ...] = ()
    messages: tuple[Message, ...] = ()
    """Only those that are new."""
    fixes: tuple[Fix, ...] = ()
    forecast: Forecast | None = None
    cadence: Cadence = "calendar"
    warnings: tuple[str, ...] = ()


class PushedCalendar(Model):
    events: tuple[CalendarEvent, ...] = ()


class PushedTasks(Model):
    tasks: tuple[Task, ...] = ()


class SourcePushed(Event):
    """A phone or a script reports. A calendar, task list or forecast replaces its last one."""

    retention = Retention.CONTEXT

    source_id: str
    calendar: PushedCalendar | None = None
    task_list: PushedTasks | None = None
    forecast: Forecast | None = None
    messages: tuple[Message, ...] = ()
    fixes: tuple[Fix, ...] = ()
    signals: tuple[Signal, ...] = ()


class SourceFoundUnchanged(Event):
    """A source holds what it held at the last read."""

    retention = Retention.CONTEXT

    source_id: str
    request_id: str


class SourceFailed(Event):
    """A source could not be read. What it held before is kept."""

    retention = Retention.CONTEXT

    source_id: str
    request_id: str
    problem: str


class DeviceSighted(Event):
    """A device is listening on a channel, and counts as active until told otherwise or `until`."""

    retention = Retention.CONTEXT

    channel: str
    connection_id: str
    until: AwareDatetime
