"""What each kind of fix says about a stay: a point, a rough point, a region, or a crossing."""

from datetime import UTC, datetime, timedelta, tzinfo

from pydantic import Field

from crosspoll_collector.whereabouts.geometry import is_real, rounded
from crosspoll_collector.whereabouts.movements import JOURNEY, Call, Movements
from crosspoll_collector.whereabouts.places import KnownPlace, tidy_label
from crosspoll_collector.whereabouts.stays import (
    CLEARLY_AWAY_M,
    MARGIN_M,
    SILENCE,
    TRAVEL_MPS,
    is_moving,
    is_plausible,
    is_precise,
)
from crosspoll_events.activities import Activity
from crosspoll_events.observations import Fix, GeoPoint

_CROSSING_DELAY = timedelta(minutes=5)
"""A phone may send a crossing just after the fix that followed it."""
_MAX_CROSSINGS = 10
_LARGE_REGION_M = 1000
_WORST_ERROR = 5
"""A rough fix can be several times further off than it claims."""


class Tracker(Movements):
    position: GeoPoint | None = None
    """Of the latest fix, rounded."""
    heard_at: datetime | None = None
    crossings: list[Fix] = Field(default_factory=list)
    """Those of the latest instant that had any, without their points."""

    def take_fix(self, fix: Fix, zone: tzinfo) -> list[Activity]:
        if not is_plausible(fix.time) or not self._is_news(fix := _cleaned(fix)):
            return []
        self.heard_at = max(fix.time, self.heard_at or fix.time)
        self.position = rounded(fix.point) or self.position
        activities = self.settle(fix.time, zone)
        if fix.region:
            activities += self._take_region(fix, zone)
        elif is_precise(fix):
            activities += self._take_point(fix, zone)
        elif self.stay and self.stay.beyond_m(fix.point) > _WORST_ERROR * (fix.accuracy_m or 0):
            activities += self._depart(fix.time, zone)
        activities += self.settle(fix.time, zone)
        self._make_room(keep=self._here())
        return activities

    def _is_news(self, fix: Fix) -> bool:
        if not (fix.point or fix.region):
            return False
        if not self.heard_at or fix.time > self.heard_at:
            return True
        if not fix.crossing or fix.time < self.heard_at - _CROSSING_DELAY:
            return False
        return not any(seen.time > fix.time or seen == _mark(fix) for seen in self.crossings)

    def _take_point(self, fix: Fix, zone: tzinfo) -> list[Activity]:
        activities: list[Activity] = []
        if is_moving(fix) or self._has_travelled_to(fix):
            self._be_under_way(fix.time + SILENCE)
        if not self.stay and self._is_still_leaving(fix):
            return activities
        place = self._at(fix.point)
        while first := self._follow(fix, place):
            activities += self._move_on(first, zone)
        return activities

    def _follow(self, fix: Fix, place: KnownPlace | None) -> Fix | None:
        """As `Stay.follow`, with the knowledge of which place the fix is in."""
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
        if not self.stay:
            return False
        seconds = (fix.time - self.stay.last_seen).total_seconds()
        return self.stay.beyond_m(fix.point) > max(CLEARLY_AWAY_M, TRAVEL_MPS * seconds)

    def _is_still_leaving(self, fix: Fix) -> bool:
        """A device that has just left a region is believed over a point near its edge."""
        nearby = self._at(fix.point, MARGIN_M)
        return nearby is not None and any(
            seen.crossing == "leave" and seen.region.casefold() in nearby.regions
            for seen in self.crossings
            if fix.time - seen.time < JOURNEY
        )

    def _take_region(self, fix: Fix, zone: tzinfo) -> list[Activity]:
        if not is_precise(fix):
            fix = fix.model_copy(update={"point": None})
        if fix.crossing:
            at_once = [seen for seen in self.crossings if seen.time == fix.time]
            self.crossings = [*at_once, _mark(fix)][-_MAX_CROSSINGS:]
        place = self._in_region(fix.region, fix.point)
        if fix.crossing == "leave":
            return self._leave_region(place, fix, zone)
        place.point = place.point or fix.point
        activities = [] if place is self._here() else self._move_on(fix, zone, place)
        if self.stay:
            self.stay.include(fix)
            self.stay.in_region, self.stay.doubt = True, None
            if fix.crossing:
                activities += self._arrive(self.stay)
        return activities

    def _leave_region(self, place: KnownPlace, fix: Fix, zone: tzinfo) -> list[Activity]:
        if place is not self._here() and self._is_settled_elsewhere(fix):
            return []
        activities = self._end_stay(fix.time, zone)
        if not any(
            call.place == place.number and call.left_at and fix.time - call.left_at < JOURNEY
            for call in self.recent
        ):  # The arrival went unseen.
            place.seen(fix.time)
            self._remember(Call(place=place.number, left_at=fix.time))
            activities.append(place.departure(fix.time))
        self._be_under_way(fix.time + JOURNEY)
        return activities

    def _is_settled_elsewhere(self, fix: Fix) -> bool:
        """Regions overlap, so leaving one need not mean leaving the place that the person is at."""
        stay, here = self.stay, self._here()
        if not (stay and here and (stay.arrived or stay.in_region)):
            return False
        margin = _LARGE_REGION_M if stay.in_region else MARGIN_M
        return stay.start >= fix.time or (here.named and stay.beyond_m(fix.point) <= margin)


def _mark(fix: Fix) -> Fix:
    return Fix(time=fix.time, region=fix.region, crossing=fix.crossing)


def _cleaned(fix: Fix) -> Fix:
    """In UTC, which is how it comes back from JSON, and without what cannot be true."""
    region = tidy_label(fix.region)
    return Fix(
        time=fix.time.astimezone(UTC),
        point=fix.point if fix.point and is_real(fix.point) else None,
        accuracy_m=max(0, fix.accuracy_m or 0),
        speed_mps=fix.speed_mps,
        region=region,
        crossing=fix.crossing if region else None,
    )
