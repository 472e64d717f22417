"""From fixes and the passing of time to arrivals, departures and journeys."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo

from pydantic import BaseModel, Field

from crosspoll_collector.readers.text import NAME_LENGTH, one_line
from crosspoll_collector.whereabouts.atlas import Atlas
from crosspoll_collector.whereabouts.coverage import Span, extended
from crosspoll_collector.whereabouts.geometry import distance_m, is_real, rounded
from crosspoll_collector.whereabouts.places import KnownPlace
from crosspoll_collector.whereabouts.stays import (
    CLEARLY_AWAY_M,
    DWELL,
    LOST,
    MARGIN_M,
    SILENCE,
    TRAVEL_MPS,
    Stay,
    is_moving,
    is_precise,
)
from crosspoll_events.activities import Activity
from crosspoll_events.observations import Fix, GeoPoint

JOURNEY = timedelta(hours=1)
"""How long after leaving a place someone is taken to be on their way, with no further sign."""
_RECENT = 3
_CROSSING_DELAY = timedelta(minutes=5)
"""A phone may send a crossing just after the fix that followed it."""


class Call(BaseModel):
    """The latest time at a place."""

    place: int
    arrived_at: datetime | None = None
    left_at: datetime | None = None


class Movements(Atlas):
    stay: Stay | None = None
    position: GeoPoint | None = None
    """Rounded, and the same throughout a stay."""
    heard_at: datetime | None = None
    crossings: list[Fix] = Field(default_factory=list)
    """Those of the latest instant that had any, without their points."""
    commuting_until: datetime | None = None
    recent: list[Call] = Field(default_factory=list)
    """Newest first."""
    covered: list[Span] = Field(default_factory=list)

    def take_fix(self, fix: Fix, zone: tzinfo) -> list[Activity]:
        fix = _cleaned(fix)
        if not self._is_news(fix):
            return []
        self.heard_at = max(fix.time, self.heard_at or fix.time)
        activities = self.settle(fix.time, zone)
        if not is_precise(fix):
            if not self.stay:
                self.position = rounded(fix.point) or self.position
            fix = fix.model_copy(update={"point": None})
        if fix.crossing:
            mark = Fix(time=fix.time, region=fix.region, crossing=fix.crossing)
            self.crossings = [*(c for c in self.crossings[-9:] if c.time == fix.time), mark]
        if fix.crossing == "leave":
            activities += self._leave_region(fix, zone)
        elif fix.region:
            activities += self._be_in_region(fix, zone)
        elif fix.point:
            activities += self._be_at_point(fix, zone)
        activities += self.settle(fix.time, zone)
        self._make_room(keep=self.stay.place if self.stay else None)
        return activities

    def settle(self, now: datetime, zone: tzinfo) -> list[Activity]:
        """What the passing of time alone establishes."""
        activities: list[Activity] = []
        if self.stay and (first := self.stay.confirmed_doubt(now)):
            activities += self._move_on(first, zone)
        if self.stay and self.stay.counts_by(now):
            activities += self._arrive(self.stay)
        if self.stay and self.stay.is_lost_by(now):
            self._end_stay(self.stay.last_seen, zone)  # Nobody knows when they left.
        if self.commuting_until and self.commuting_until <= now:
            self.commuting_until = None
        return activities

    def turning_points(self) -> Iterator[datetime]:
        """The instants at which `settle` or `context` may next change, in no order."""
        if self.commuting_until:
            yield self.commuting_until
        if stay := self.stay:
            yield stay.last_seen + LOST
            if stay.doubt:
                yield stay.doubt.time + SILENCE
            if not stay.arrived and (due := stay.counts_from()):
                yield due

    def _is_news(self, fix: Fix) -> bool:
        if not (fix.point or fix.region):
            return False
        if not self.heard_at or fix.time > self.heard_at:
            return True
        if not fix.crossing or fix.time < self.heard_at - _CROSSING_DELAY:
            return False
        return not any(
            seen.time > fix.time
            or (seen.time, seen.region, seen.crossing) == (fix.time, fix.region, fix.crossing)
            for seen in self.crossings
        )

    def _be_at_point(self, fix: Fix, zone: tzinfo) -> list[Activity]:
        activities: list[Activity] = []
        place = self._at(fix.point)
        if is_moving(fix) or self._has_travelled_to(fix):
            self._be_under_way(fix.time + SILENCE)
        while first := self._follow(fix, place):
            activities += self._move_on(first, zone)
        self.position = self.position or rounded(fix.point)
        return activities

    def _follow(self, fix: Fix, place: KnownPlace | None) -> Fix | None:
        stay = self.stay
        if not stay or (place and not stay.arrived and not stay.place):
            return fix
        if place and place.number == stay.place:
            stay.include(fix)
            return None
        if not stay.centre and (is_moving(fix) or (place and place.named)):
            return fix
        return stay.follow(fix, margin_m=0 if place else MARGIN_M)

    def _has_travelled_to(self, fix: Fix) -> bool:
        """For devices that report no speed."""
        if not (self.stay and self.stay.centre and fix.point):
            return False
        distance = distance_m(self.stay.centre, fix.point)
        seconds = (fix.time - self.stay.last_seen).total_seconds()
        return distance > max(CLEARLY_AWAY_M, TRAVEL_MPS * seconds)

    def _be_in_region(self, fix: Fix, zone: tzinfo) -> list[Activity]:
        activities: list[Activity] = []
        place = self._in_region(fix.region, fix.point)
        place.point = place.point or fix.point
        if self.stay and self.stay.place == place.number:
            self.stay.include(fix)
        else:
            activities += self._move_on(fix, zone, place)
        self.position = self.position or rounded(fix.point)
        if is_moving(fix):
            self._be_under_way(fix.time + SILENCE)
        if self.stay and fix.crossing:
            activities += self._arrive(self.stay)
        return activities

    def _leave_region(self, fix: Fix, zone: tzinfo) -> list[Activity]:
        place = self._in_region(fix.region, fix.point)
        stay = self.stay
        here = self._numbered(stay.place) if stay else None
        if stay and stay.arrived and here and here is not place:
            is_outside = stay.centre and fix.point and here is not self._at(fix.point, MARGIN_M)
            if stay.start >= fix.time or (here.named and not is_outside):
                return []
        activities = self._end_stay(max(fix.time, stay.start), zone) if stay else []
        if not any(
            call.place == place.number and call.left_at and fix.time - call.left_at < JOURNEY
            for call in self.recent
        ):  # The arrival went unseen.
            place.seen(fix.time)
            self._remember(Call(place=place.number, left_at=fix.time))
            activities.append(place.departure(fix.time))
        self.position = rounded(fix.point) or self.position
        self._be_under_way(fix.time + JOURNEY)
        return activities

    def _move_on(self, fix: Fix, zone: tzinfo, place: KnownPlace | None = None) -> list[Activity]:
        """Ends the stay, and starts another at the fix."""
        departures = self._end_stay(fix.time, zone)
        self.stay = Stay.at(fix)
        if place := place or self._at(fix.point):
            self.stay.place, self.stay.radius_m = place.number, place.radius_m
            self.stay.centre = place.point or fix.point
        self.position = rounded(self.stay.centre)
        if departures:
            self._be_under_way(fix.time + JOURNEY)
        if is_moving(fix):
            self._be_under_way(fix.time + SILENCE)
        return departures

    def _arrive(self, stay: Stay) -> list[Activity]:
        if stay.arrived:
            return []
        place = self._numbered(stay.place) or self._at(stay.centre, MARGIN_M)
        place = place or self._discover(stay.centre)
        stay.place, stay.arrived, self.commuting_until = place.number, True, None
        place.visits += 1
        place.seen(stay.start)
        self._remember(Call(place=place.number, arrived_at=stay.start))
        self._make_room(keep=place.number)
        return [place.arrival(stay.start)]

    def _end_stay(self, end: datetime, zone: tzinfo) -> list[Activity]:
        stay, self.stay = self.stay, None
        if not (stay and stay.arrived and (place := self._numbered(stay.place))):
            return []
        end = max(end, stay.start)
        place.refine(stay.centre)
        place.credit(stay.start, end, zone)
        self.covered = extended(self.covered, [(stay.start, end)])
        self._remember(Call(place=place.number, arrived_at=stay.start, left_at=end))
        self._guess_home_and_work()
        if end - stay.start < DWELL and place.visits == 1 and not (place.named or place.titled):
            self._drop(place)  # Late fixes have shown that the silence was no stay.
        return [place.departure(end)]

    def _be_under_way(self, until: datetime) -> None:
        if not (self.stay and self.stay.arrived):
            self.commuting_until = max(until, self.commuting_until or until)

    def _remember(self, call: Call) -> None:
        self.recent = [call, *(c for c in self.recent if c.place != call.place)][:_RECENT]


def _cleaned(fix: Fix) -> Fix:
    """In UTC, which is how it comes back from JSON, and without what cannot be true."""
    region = one_line(fix.region, NAME_LENGTH)
    return Fix(
        time=fix.time.astimezone(UTC),
        point=fix.point if fix.point and is_real(fix.point) else None,
        accuracy_m=max(0, fix.accuracy_m or 0),
        speed_mps=fix.speed_mps,
        region=region,
        crossing=fix.crossing if region else None,
    )
