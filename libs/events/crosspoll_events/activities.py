"""What a person does, and what happens to them. Routines are learned from these."""

from typing import Literal

from pydantic import AwareDatetime

from crosspoll_events.envelope import Event, Retention, derived_id
from crosspoll_events.model import Model

ActivityKind = Literal["action", "work", "task", "arrival", "departure", "cue"]

MEETING_ENDS = "a meeting ends"
MEETING_IS_NEAR = "a meeting is near"
FOCUS_ENDS = "focus time ends"
RAIN_STARTS = "rain starts"


class Activity(Model):
    time: AwareDatetime
    action: str
    """Such as "check email", "arrive at gym" or, for a cue, "rain starts"."""
    kind: ActivityKind = "action"
    """`work` is a time entry, and `task` a completed one. A `cue` is nothing the person did."""
    place: str = ""
    until: AwareDatetime | None = None
    source_id: str = ""

    @property
    def id(self) -> str:
        """The same however it was spelled, and whichever file it came in."""
        return derived_id("activity", int(self.time.timestamp()), self.action.casefold())


def passage(kind: Literal["arrival", "departure"], place: str) -> str:
    """The action of coming to a place, or of leaving it."""
    if kind == "departure":
        return f"leave {place}"
    return "arrive home" if place.casefold() == "home" else f"arrive at {place}"


class ActivitiesReported(Event):
    """The person, or a script of theirs, says what they did."""

    retention = Retention.PATTERNS

    activities: tuple[Activity, ...]
    imported: bool = False
    """They are history: something to learn from, and nothing to react to."""


class ActivitiesNoticed(Event):
    """The collector saw arrivals, completed tasks, meetings or weather in its sources."""

    retention = Retention.PATTERNS

    activities: tuple[Activity, ...]
    imported: bool = False
