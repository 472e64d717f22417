"""What a person's calendars and task lists hold."""

from typing import Literal

from pydantic import AwareDatetime

from crosspoll_events.model import Model

Response = Literal["own", "accepted", "tentative", "unanswered", "declined", "unknown"]
EventKind = Literal["meeting", "free", "focus", "away", "busy"]


class Person(Model):
    name: str = ""
    email: str = ""
    declined: bool = False


class CalendarEvent(Model):
    """One occurrence of a calendar entry."""

    id: str
    """Names the occurrence: the same in every calendar that holds it, and after it is moved."""
    series_id: str
    """Shared by all occurrences of one entry."""
    summary: str
    start: AwareDatetime
    """For an all-day event, midnight in the person's zone."""
    end: AwareDatetime
    all_day: bool = False
    kind: EventKind = "meeting"
    """`busy` is a block without details, mirrored from another calendar."""
    cancelled: bool = False
    response: Response = "own"
    """`own`: the person made it. `unknown`: it has guests, and none has the person's address."""
    location: str = ""
    url: str = ""
    """Where to join. Always http or https."""
    people: tuple[Person, ...] = ()
    """The organiser and guests, less the person, rooms and equipment. Cut short in a crowd."""
    people_count: int = 0
    others_declined: bool = False
    """There are other people, and every one of them declined."""
    revision: int = 0
    """Rises when the organiser changes it, which tells a fresh copy from a stale one."""

    @property
    def is_on(self) -> bool:
        return not self.cancelled and self.response != "declined"

    @property
    def is_meeting(self) -> bool:
        """Only a meeting reminds, clashes or is news."""
        return self.kind == "meeting" and not self.all_day


class Task(Model):
    id: str
    """Stays the same when the task is completed, reordered or given another date."""
    title: str
    due: AwareDatetime | None = None
    """For a task that is due on a day, the midnight that starts it in the person's zone."""
    all_day: bool = False
    completed: bool = False
    completed_at: AwareDatetime | None = None
    priority: int = 0
    """1 is the highest and 9 the lowest; 0 is none."""
    projects: tuple[str, ...] = ()
    recurring: bool = False


class Review(Model):
    """Someone's work that waits for the person to look at it, such as a pull request."""

    id: str
    reference: str
    """What it is called for short, such as "#142"."""
    title: str
    url: str = ""
    repository: str = ""
    author: str = ""
