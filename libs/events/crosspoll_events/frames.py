"""The context frame: all that is known about a person's situation at one instant."""

from typing import Literal

from pydantic import AwareDatetime

from crosspoll_events.activities import Activity
from crosspoll_events.agenda import CalendarEvent, Review, Task
from crosspoll_events.envelope import Event, Retention
from crosspoll_events.evidence import Evidence
from crosspoll_events.markets import PriceMove
from crosspoll_events.model import Model
from crosspoll_events.observations import GeoPoint, Message, Signal
from crosspoll_events.routines import Expectation

TimeBlock = Literal["early_morning", "morning", "afternoon", "evening", "night"]
ChangeKind = Literal["added", "moved", "cancelled", "removed", "deserted"]


class MeetingChange(Model):
    """News about a meeting. It stays in the frame while useful, unless other news replaces it."""

    kind: ChangeKind
    """`removed`: it left the calendar without a word. `deserted`: everyone else declined."""
    meeting: CalendarEvent
    previous_start: AwareDatetime | None = None
    noticed_at: AwareDatetime
    useful_until: AwareDatetime


class CalendarContext(Model):
    current: CalendarEvent | None = None
    next: tuple[CalendarEvent, ...] = ()
    today_remaining: tuple[CalendarEvent, ...] = ()
    """All of today that has not ended, all-day events and blocks included."""
    tomorrow_preview: tuple[CalendarEvent, ...] = ()
    changes: tuple[MeetingChange, ...] = ()
    usual_start: str | None = None
    """Three days in four have no meeting before this HH:MM. Absent if few days are known."""
    ended: tuple[CalendarEvent, ...] = ()
    """The latest meetings with other people that are over: today's and late last night's."""


class Project(Model):
    name: str
    open_tasks: int


class TaskContext(Model):
    recent_completed: tuple[Task, ...] = ()
    active_projects: tuple[Project, ...] = ()
    overdue: tuple[Task, ...] = ()
    recurring: tuple[Task, ...] = ()
    due_soon: tuple[Task, ...] = ()
    """Due today or tomorrow, and not yet overdue."""
    reviews: tuple[Review, ...] = ()


class Place(Model):
    label: str
    point: GeoPoint | None = None
    arrived_at: AwareDatetime | None = None


class LocationContext(Model):
    current: GeoPoint | None = None
    label: str | None = None
    recent_places: tuple[Place, ...] = ()
    commuting: bool = False
    at_work: bool = False


class TemporalContext(Model):
    local_time: str
    day_of_week: str
    time_block: TimeBlock
    is_work_hours: bool
    is_weekend: bool
    work_ends_at: AwareDatetime | None = None
    """Today's usual end of work. Absent on a day off."""


class Discussion(Model):
    """The last thing that was said with or about someone in a coming meeting."""

    meeting_id: str
    person: str
    topic: str
    message: Message


class ConversationContext(Model):
    last_messages: tuple[Message, ...] = ()
    active_topics: tuple[str, ...] = ()
    pending_questions: tuple[str, ...] = ()
    sentiment: Literal["positive", "neutral", "stressed", "rushed"] = "neutral"
    unanswered: tuple[Message, ...] = ()
    """The messages that hold the pending questions, in the same order."""
    discussions: tuple[Discussion, ...] = ()


class Recollection(Model):
    """A note from an earlier meeting of a coming one's series, or with one of its people."""

    meeting_id: str
    note: Evidence


class Weather(Model):
    condition: str
    temperature_celsius: float | None = None
    wet: bool = False
    wet_from: AwareDatetime | None = None
    """When the next rain or snow starts, if it is dry now and that is within a few hours."""
    wet_condition: str = ""
    credit: str = ""


class EnvironmentContext(Model):
    weather: Weather | None = None
    active_devices: tuple[str, ...] = ()
    signals: tuple[Signal, ...] = ()


class RoutineContext(Model):
    recent: tuple[Activity, ...] = ()
    """The last few, oldest first, however long ago they were."""
    expected: tuple[Expectation, ...] = ()
    """The predictor fills this in before its rules look. In the log it is empty."""


class Observation(Model):
    """The last good read of one source, on which the frame rests."""

    source_id: str
    label: str
    event_id: str
    """The `source_read` event."""
    read_at: AwareDatetime
    first_read_at: AwareDatetime
    kind: str = ""
    broken_at: AwareDatetime | None = None
    """Set once it has failed several times running, and the same until it works again."""
    problem: str | None = None


class ContextFrame(Model):
    id: str
    timestamp: AwareDatetime
    user_id: str
    calendar: CalendarContext = CalendarContext()
    tasks: TaskContext = TaskContext()
    location: LocationContext = LocationContext()
    temporal: TemporalContext
    conversation: ConversationContext = ConversationContext()
    environment: EnvironmentContext = EnvironmentContext()
    routine: RoutineContext = RoutineContext()
    observations: tuple[Observation, ...] = ()
    price_moves: tuple[PriceMove, ...] = ()
    """The large ones on the watchlist, until the next close."""
    recollections: tuple[Recollection, ...] = ()
    """The predictor fills this in before its rules look. In the log it is empty."""


class FrameBuilt(Event):
    """The person's situation changed, or the predictor asked for it."""

    retention = Retention.CONTEXT

    frame: ContextFrame
    digest: str
    """Of the content alone: equal for two frames that differ only in when they were built."""
    local_only: tuple[str, ...] = ()
    """The ids of the sources that hosted models may not see, removed ones included."""
    shareable: ContextFrame | None = None
    """The frame without them, if there are any."""


class PresenceChanged(Event):
    """The part of the frame that decides where a card goes."""

    retention = Retention.CONTEXT

    active_devices: tuple[str, ...] = ()
    commuting: bool = False
