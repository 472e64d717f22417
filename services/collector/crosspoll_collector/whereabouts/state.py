"""All that is known of where one person goes, and what the collector may ask of it."""

from collections.abc import Iterable
from datetime import UTC, datetime, tzinfo

from crosspoll_collector.whereabouts.coverage import Span, covers, extended
from crosspoll_collector.whereabouts.fixes import Tracker
from crosspoll_collector.whereabouts.geometry import is_real, rounded
from crosspoll_collector.whereabouts.places import KnownPlace, tidy_label
from crosspoll_collector.whereabouts.stays import is_plausible
from crosspoll_events.activities import Activity
from crosspoll_events.frames import LocationContext, Place
from crosspoll_events.observations import GeoPoint, Visit
from crosspoll_events.places import PlaceNamed


class Whereabouts(Tracker):
    """Bounded in size, and the same after a round trip through JSON."""

    def take_visits(self, visits: Iterable[Visit], zone: tzinfo) -> list[Activity]:
        """Learns from a stretch of the past, less what an import or a device has already told."""
        taken: list[tuple[KnownPlace, Span]] = []
        for visit in sorted(filter(_is_sound, visits), key=lambda visit: visit.start.timestamp()):
            start, end = visit.start.astimezone(UTC), visit.end.astimezone(UTC)
            if self._knows_of(start + (end - start) / 2) or (
                taken and taken[-1][1] == (start, end)
            ):
                continue
            place = self._visited(visit, tidy_label(visit.label))
            place.visits += 1
            place.refine(visit.point)
            place.credit(start, end, zone)
            taken.append((place, (start, end)))
        if taken:
            self.covered = extended(self.covered, [span for _, span in taken])
            self._guess_home_and_work()
            self._make_room(keep=self._here())
        return [
            activity
            for place, (start, end) in taken
            for activity in (place.arrival(start), place.departure(end))
        ]

    def name(self, named: PlaceNamed) -> None:
        label = tidy_label(named.label)
        point = named.point if named.point and is_real(named.point) else None
        place = self.find(tidy_label(named.was) or label)
        if not label or not (place or (point and not named.was)):
            return
        if not place:
            nearby = self._at(point)
            place = nearby if nearby and not nearby.named else self._found(label, point)
        if (namesake := self.find(label)) and namesake is not place:
            self._merge(place, namesake)
            place = namesake
        self._relabel(place, label)
        place.named = True
        if point:
            place.point, place.pinned = point, True
        if named.radius_m and named.radius_m > 0:
            place.radius_m = named.radius_m
        if self.stay and self.stay.centre and not self._here() and place.reaches(self.stay.centre):
            self.stay.place = place.number
        self._make_room(keep=place)

    def forget(self, label: str) -> None:
        if place := self.find(tidy_label(label)):
            self._drop(place)

    def expire(self, fixes_before: datetime, places_before: datetime) -> None:
        """Drops positions from before the first, and unnamed places unvisited since the second."""
        here = self._here()
        if self.heard_at and self.heard_at < fixes_before:
            self.position, self.crossings = None, []
            if self.stay and self.stay.arrived and here:
                self.stay.centre = self.stay.anchor = here.point
                self.stay.doubt = None
            else:
                self.stay = None
        self.recent = [
            call for call in self.recent if not call.left_at or call.left_at >= fixes_before
        ]
        for place in list(self.places):
            visited = self.stay.last_seen if self.stay and place is here else place.last_visit
            if not place.named and (not visited or visited < places_before):
                self._drop(place)

    def context(self, now: datetime) -> LocationContext:
        stay = self.stay
        # A device that draws the place's edge is believed at once; mere nearness has to last.
        is_there = stay and (stay.arrived or (stay.in_region and not stay.moving))
        here = self._here() if is_there else None
        commuting = bool(self.commuting_until and now < self.commuting_until and not here)
        return LocationContext(
            current=rounded(stay.anchor) if stay else self.position if commuting else None,
            label=here.label if here else None,
            recent_places=tuple(
                Place(label=place.label, point=rounded(place.point), arrived_at=call.arrived_at)
                for call in self.recent
                if (place := self._numbered(call.place))
            ),
            commuting=commuting,
        )

    def near(self) -> GeoPoint | None:
        """The last position, too rough to tell a weather service where anyone lives."""
        return rounded((self.stay and self.stay.anchor) or self.position, 1)

    def _knows_of(self, moment: datetime) -> bool:
        in_this_stay = self.stay and self.stay.arrived and moment >= self.stay.start
        return bool(in_this_stay) or covers(self.covered, moment)

    def _merge(self, place: KnownPlace, into: KnownPlace) -> None:
        into.absorb(place)
        self.places.remove(place)
        self._retire(place.label, into.label)
        if self.stay and self.stay.place == place.number:
            self.stay.place = into.number
        calls, self.recent = self.recent, []
        for call in reversed(calls):
            call.place = into.number if call.place == place.number else call.place
            self._remember(call)


def _is_sound(visit: Visit) -> bool:
    in_range = is_plausible(visit.start) and is_plausible(visit.end)
    return in_range and visit.start.timestamp() <= visit.end.timestamp() and is_real(visit.point)
