"""What sources report besides calendars and tasks: places, talk, weather, and anything else."""

from typing import Literal

from pydantic import AwareDatetime

from crosspoll_events.evidence import Evidence
from crosspoll_events.model import Model

OWN_MARK = "[crosspoll]"
"""Starts whatever we send into a conversation, so that it is never read back as context."""


class GeoPoint(Model):
    lat: float
    lng: float


class Fix(Model):
    """Where a device was. It has a point, or a region, or both."""

    time: AwareDatetime
    point: GeoPoint | None = None
    accuracy_m: float | None = None
    speed_mps: float | None = None
    region: str = ""
    """The device's own name for where it is, such as an OwnTracks region."""
    crossing: Literal["enter", "leave"] | None = None
    """The device has just crossed the edge of `region`."""


class Visit(Model):
    """A stay at one place, from an export of location history."""

    start: AwareDatetime
    end: AwareDatetime
    point: GeoPoint
    label: str = ""

    @property
    def id(self) -> str:
        return f"{self.start.timestamp():.0f}"


class Message(Model):
    id: str
    time: AwareDatetime
    channel: str
    """The conversation that it is part of."""
    role: Literal["user", "assistant", "other"]
    """`user` is the person, and `other` anyone else but their assistant."""
    author: str = ""
    text: str

    def as_evidence(self, *, local_only: bool = False, pinned: bool = False) -> Evidence:
        who = {"user": "You", "assistant": "Your assistant"}.get(self.role) or self.author
        return Evidence(
            kind="conversation",
            title=", in ".join(filter(None, (who or "Someone", self.channel))),
            text=self.text,
            published_at=self.time,
            local_only=local_only,
            pinned=pinned,
        )


class WeatherStep(Model):
    start: AwareDatetime
    end: AwareDatetime
    condition: str
    """In plain words, such as "overcast" or "rain showers"."""
    temperature_celsius: float | None = None
    precipitation_mm: float = 0
    """In the whole step."""


class Forecast(Model):
    steps: tuple[WeatherStep, ...]
    """In order, from about now."""
    credit: str = ""
    """Who must be named wherever it is shown."""


class Signal(Model):
    """Anything else that is true for a while, such as the state of the traffic."""

    name: str
    text: str
    until: AwareDatetime
