"""One place, and how much of a person's nights and working days it holds."""

import re
from datetime import datetime, time, timedelta, tzinfo

from pydantic import BaseModel, Field

from crosspoll_collector.readers.text import NAME_LENGTH, one_line
from crosspoll_collector.whereabouts.geometry import is_within, towards
from crosspoll_collector.whereabouts.stays import RADIUS_M
from crosspoll_events.activities import Activity, passage
from crosspoll_events.observations import GeoPoint

HOME, WORK = "home", "work"

_MAX_REGIONS = 5
_HALF_LIFE = timedelta(days=30)
_LONGEST_CREDIT = timedelta(days=7)
_DEAD_OF_NIGHT = time(3)
_WORKING_DAY = (time(9), time(17))
_WORKPLACE = re.compile(r"\b(work|workplace|office|hq|headquarters)\b")
_NOT_A_WORKPLACE = re.compile(r"\b(post|box|ticket|tax|home)[ -]office|'s office|work ?out")


class KnownPlace(BaseModel):
    number: int
    """Its identity, which outlasts any label."""
    label: str
    point: GeoPoint | None = None
    radius_m: float = RADIUS_M
    visits: int = 0
    last_visit: datetime | None = None
    named: bool = False
    """The person or their device chose the label."""
    titled: bool = False
    """An export gave the label. It is not replaced by a guess, but nor is it kept for ever."""
    pinned: bool = False
    """The person gave the point, so visits do not move it."""
    regions: list[str] = Field(default_factory=list)
    """What devices call it, without case."""
    nights: float = 0
    weekday_hours: float = 0
    """This and `nights` fade with time, and are as of `last_visit`."""

    def is_called(self, label: str) -> bool:
        return self.label.casefold() == label.casefold()

    def is_guess(self) -> bool:
        """It is called home or work, and not by the person."""
        return not self.named and self.label in (HOME, WORK)

    def reaches(self, point: GeoPoint, margin_m: float = 0) -> bool:
        return self.point is not None and is_within(self.point, point, self.radius_m + margin_m)

    def freshness(self, now: datetime) -> float:
        return _fade(now - self.last_visit) if self.last_visit else 0

    def seen(self, when: datetime) -> None:
        if not self.last_visit or when > self.last_visit:
            self.nights *= self.freshness(when)
            self.weekday_hours *= self.freshness(when)
            self.last_visit = when

    def credit(self, start: datetime, end: datetime, zone: tzinfo) -> None:
        """Counts the nights and the weekday hours of a stay."""
        self.seen(end)
        weight = _fade((self.last_visit or end) - end)
        start = max(start, end - _LONGEST_CREDIT)
        day = start.astimezone(zone).date()
        while day <= end.astimezone(zone).date():
            if start <= datetime.combine(day, _DEAD_OF_NIGHT, zone) < end:
                self.nights += weight
            if day.weekday() < 5:
                opens, closes = (datetime.combine(day, hour, zone) for hour in _WORKING_DAY)
                hours = (min(end, closes) - max(start, opens)) / timedelta(hours=1)
                self.weekday_hours += weight * max(0, hours)
            day += timedelta(days=1)

    def refine(self, point: GeoPoint | None) -> None:
        if point and not self.pinned:
            self.point = towards(self.point or point, point, 1 / max(1, self.visits))

    def answer_to(self, *regions: str) -> None:
        self.regions = [*self.regions, *map(str.casefold, regions)][-_MAX_REGIONS:]

    def absorb(self, other: "KnownPlace") -> None:
        if other.last_visit:
            self.seen(other.last_visit)
        share = other.freshness(self.last_visit) if self.last_visit else 0
        self.nights += other.nights * share
        self.weekday_hours += other.weekday_hours * share
        gives_way = not self.point or self.is_guess() or other.visits > self.visits
        if other.point and gives_way and not self.pinned:
            self.point, self.pinned = other.point, other.pinned
        self.visits += other.visits
        self.answer_to(*other.regions)

    def arrival(self, when: datetime) -> Activity:
        action = passage("arrival", self.label)
        return Activity(time=when, kind="arrival", action=action, place=self.label)

    def departure(self, when: datetime) -> Activity:
        action = passage("departure", self.label)
        return Activity(time=when, kind="departure", action=action, place=self.label)


def tidy_label(text: str) -> str:
    return one_line(text, NAME_LENGTH)


def sounds_like_work(label: str) -> bool:
    label = label.casefold()
    return bool(_WORKPLACE.search(label)) and not _NOT_A_WORKPLACE.search(label)


def _fade(age: timedelta) -> float:
    return float(0.5 ** max(0, age / _HALF_LIFE))
