"""When a run of fixes is a stay, and which fix ends it. The same for live and imported fixes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from crosspoll_collector.whereabouts.geometry import distance_m, towards
from crosspoll_events.observations import Fix, GeoPoint, Visit

RADIUS_M = 100.0
MARGIN_M = 50.0
"""Leaving takes more distance than arriving, so that jitter at the edge is neither."""
CLEARLY_AWAY_M = 300.0
WORST_ACCURACY_M = 200.0
TRAVEL_MPS = 3.0
IMPOSSIBLE_MPS = 300.0

DWELL = timedelta(minutes=10)
SILENCE = timedelta(minutes=20)
"""Longer than the gaps between the reports of a phone that is under way."""
LOST = timedelta(days=3)
"""A phone may lie still for a weekend. After this long it is more likely switched off."""


@dataclass(slots=True)
class Stay:
    """Time spent in one spot. Every fix is part of one, though most are over too soon to count."""

    start: datetime
    last_seen: datetime
    centre: GeoPoint | None = None
    anchor: GeoPoint | None = None
    """The first centre that it had. This is what is shown, so that jitter changes nothing."""
    fixes: int = 1
    radius_m: float = RADIUS_M
    moving: bool = False
    """The latest fix was taken at speed."""
    doubt: Fix | None = None
    """A fix from outside, which the next one will confirm or show to be noise."""
    place: int | None = None
    """The number of the known place that it is at."""
    in_region: bool = False
    """A device has said that it is inside that place."""
    arrived: bool = False

    @classmethod
    def at(cls, fix: Fix) -> "Stay":
        return cls(fix.time, fix.time, fix.point, fix.point, moving=is_moving(fix))

    def counts_from(self) -> datetime | None:
        """When it will have lasted long enough, if no fix says otherwise."""
        if self.last_seen - self.start >= DWELL:
            return self.last_seen
        if self.moving:  # Silence after that is a tunnel, unless there is somewhere to stop.
            return self.last_seen + SILENCE if self.place else None
        return self.start + (DWELL if self.place else SILENCE)

    def counts_by(self, now: datetime) -> bool:
        due = self.counts_from()
        return self.arrived or (due is not None and due <= now)

    def is_lost_by(self, now: datetime) -> bool:
        return now >= self.last_seen + LOST

    def confirmed_doubt(self, now: datetime) -> Fix | None:
        return self.doubt if self.doubt and now >= self.doubt.time + SILENCE else None

    def beyond_m(self, point: GeoPoint | None) -> float:
        """How far outside its edge the point is. Nothing, if either has no position."""
        return distance_m(self.centre, point) - self.radius_m if self.centre and point else 0

    def include(self, fix: Fix) -> None:
        if fix.time <= self.last_seen:
            return
        self.last_seen, self.moving, self.doubt = fix.time, is_moving(fix), None
        if fix.point:
            self.fixes += 1
            self.anchor = self.anchor or fix.point
            self.centre = towards(self.centre or fix.point, fix.point, 1 / self.fixes)

    def follow(self, fix: Fix, margin_m: float = MARGIN_M) -> Fix | None:
        """Takes in the fix, or gives the one with which the next stay starts."""
        beyond = self.beyond_m(fix.point) - (fix.accuracy_m or 0)
        if beyond <= margin_m:
            self.include(fix)
            return None
        if self.doubt or is_moving(fix) or not self.counts_by(fix.time):
            return self.doubt or fix
        if CLEARLY_AWAY_M < beyond < IMPOSSIBLE_MPS * (fix.time - self.last_seen).total_seconds():
            return fix
        self.doubt = fix
        return None


def is_moving(fix: Fix) -> bool:
    return (fix.speed_mps or 0) >= TRAVEL_MPS


def is_plausible(moment: datetime) -> bool:
    return 1970 <= moment.year < 2100


def is_precise(fix: Fix) -> bool:
    return (fix.accuracy_m or 0) <= WORST_ACCURACY_M


def stays_in(fixes: Iterable[Fix]) -> Iterator[Visit]:
    """The stays that count, among fixes that are in time order."""
    stay = None
    for fix in filter(is_precise, fixes):
        stay = stay or Stay.at(fix)
        while first := stay.confirmed_doubt(fix.time) or (
            fix if stay.is_lost_by(fix.time) else stay.follow(fix)
        ):
            yield from _visit(stay, stay.last_seen if stay.is_lost_by(first.time) else first.time)
            stay = Stay.at(first)
    if stay:
        yield from _visit(stay, stay.last_seen)


def _visit(stay: Stay, end: datetime) -> Iterator[Visit]:
    if stay.centre and stay.counts_by(end):
        yield Visit(start=stay.start, end=end, point=stay.centre)
