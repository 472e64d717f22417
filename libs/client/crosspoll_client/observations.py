"""What a phone, a home or a script can push. Each is flat, so that Shortcuts can build it."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from crosspoll_client.fields import Key, Label, Line, Link, Request, Text
from crosspoll_events.agenda import Response
from crosspoll_events.model import Model

MOST_AT_ONCE = 500


def _plausible(time: datetime) -> datetime:
    if not 1971 <= time.year <= 2200:
        raise ValueError("its year is not between 1971 and 2200")
    return time


Time = Annotated[datetime, AfterValidator(_plausible)]
"""Without an offset, it is in the person's zone."""
Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]


class Did(Request):
    type: Literal["activity"] = "activity"
    action: Label
    time: Time | None = None
    """When it began. Now, if left out."""
    until: Time | None = None
    place: Line = ""
    kind: Literal["action", "work", "task", "cue"] = "action"
    """A `cue` is something that happened to the person, such as "the washing is done"."""


class Position(Request):
    type: Literal["location"] = "location"
    time: Time | None = None
    lat: Latitude | None = None
    lng: Longitude | None = None
    accuracy_m: float | None = Field(default=None, ge=0)
    place: Line = ""
    event: Literal["enter", "leave"] | None = None

    @model_validator(mode="after")
    def _is_somewhere(self) -> Self:
        if (self.lat is None) != (self.lng is None) or (self.lat is None and not self.place):
            raise ValueError("Give lat and lng, or a place")
        if self.event and not self.place:
            raise ValueError("With an event, give the place")
        return self


class Said(Request):
    type: Literal["message"] = "message"
    time: Time | None = None
    text: Text
    role: Literal["user", "assistant", "other"] = "user"
    author: Line = ""
    channel: Label = "pushed"


class WeatherReport(Request):
    """It holds for three hours."""

    type: Literal["weather"] = "weather"
    condition: Label
    temperature_celsius: float | None = Field(default=None, ge=-100, le=70)
    raining: bool = False
    rain_at: Time | None = None


class SignalReport(Request):
    type: Literal["signal"] = "signal"
    name: Label
    """A later one with the same name replaces it. The rain card quotes one named `traffic`."""
    text: Label
    minutes: int = Field(default=60, ge=1, le=1_440)


class EventReport(Request):
    id: Key | None = None
    """Shared by a series. With it, a moved meeting is told from a new one."""
    title: Line
    start: Time
    end: Time
    all_day: bool = False
    location: Line = ""
    url: Link = ""
    people: Annotated[tuple[Label, ...], Field(max_length=500)] = ()
    """Names or addresses."""
    response: Response = "own"
    cancelled: bool = False


class CalendarReport(Request):
    """All events of at least the next two days. It replaces the source's last one."""

    type: Literal["calendar"] = "calendar"
    events: Annotated[tuple[EventReport, ...], Field(max_length=2_000)]


class TaskReport(Request):
    id: Key | None = None
    title: Label
    due: Time | None = None
    """Midnight, or a date alone, means any time that day."""
    completed_at: Time | None = None
    project: Line = ""
    recurring: bool = False


class TasksReport(Request):
    """It replaces the source's last one."""

    type: Literal["tasks"] = "tasks"
    tasks: Annotated[tuple[TaskReport, ...], Field(max_length=2_000)]


Observation = Annotated[
    Did | Position | Said | WeatherReport | SignalReport | CalendarReport | TasksReport,
    Field(discriminator="type"),
]


class PastActivity(Did):
    time: Time


class PastVisit(Request):
    start: Time
    end: Time
    lat: Latitude
    lng: Longitude
    label: Line = ""


class History(Request):
    activities: Annotated[tuple[PastActivity, ...], Field(max_length=MOST_AT_ONCE)] = ()
    visits: Annotated[tuple[PastVisit, ...], Field(max_length=MOST_AT_ONCE)] = ()
    local_only: bool = False
    """Keep all imported history from hosted models."""


class Imported(Model):
    new: int = 0
    known: int = 0
    future: int = 0
    """Left out, because they have not happened yet."""

    def __add__(self, other: "Imported") -> "Imported":
        return Imported(**{name: count + getattr(other, name) for name, count in self})
