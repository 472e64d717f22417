"""All that is known of where one person goes, and what the collector may ask of it."""

from collections.abc import Iterable
from datetime import UTC, datetime, tzinfo

from crosspoll_collector.readers.text import NAME_LENGTH, one_line
from crosspoll_collector.whereabouts.coverage import Span, covers, extended
from crosspoll_collector.whereabouts.geometry import is_real, rounded
from crosspoll_collector.whereabouts.movements import Movements
from crosspoll_collector.whereabouts.places import KnownPlace
from crosspoll_events.activities import Activity
from crosspoll_events.frames import LocationContext, Place
from crosspoll_events.observations import GeoPoint, Visit
from crosspoll_events.places import PlaceNamed


class Whereabouts(Movements):
    """Bounded in size, and the same after a round trip through JSON."""

    def take_visits(self, visits: Iterable[Visit], zone: tzinfo) -> list[Activity]:
        """Learns from a stretch of the past, less what an import or a device has already told."""
        taken: list[tuple[KnownPlace, Span]] = []
        for visit in sorted(visits, key=lambda visit: visit.start.timestamp()):
            start, end = visit.start.astimezone(UTC), visit.end.astimezone(UTC)
            if end < start or not is_real(visit.point) or self._knows_of(start + (end - start) / 2):
                continue
            if taken and (start, end) == taken[-1][1]:
                continue
            place = self._visited(visit, _label(visit.label))
            place.visits += 1
            place.refine(visit.point)
            place.credit(start, end, zone)
            taken.append((place, (start, end)))
        if taken:
            self.covered = extended(self.covered, [span for _, span in taken])
            self._guess_home_and_work()
            self._make_room(keep=self.stay.place if self.stay else None)
        return [
            activity
            for place, (start, end) in taken
            for activity in (place.arrival(start), place.departure(end))
        ]

    def name(self, named: PlaceNamed) -> None:
        label = _label(named.label)
        point = named.point if named.point and is_real(named.point) else None
        place = self.find(_label(named.was) or label)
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
        self._make_room(keep=place.number)

    def forget(self, label: str) -> None:
        if place := self.find(_label(label)):
            self._drop(place)

    def expire(self, fixes_before: datetime, places_before: datetime) -> None:
        """Drops positions from before the first, and unnamed places unvisited since the second."""
        here = self._numbered(self.stay.place) if self.stay else None
        if self.heard_at and self.heard_at < fixes_before:
            self.position = None
            if self.stay and self.stay.arrived and here:
                self.stay.centre, self.stay.doubt = here.point, None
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
        here = self._numbered(stay.place) if stay else None
        # A device that draws the place's edge is believed at once; mere nearness has to last.
        if stay and not stay.arrived and (stay.moving or not (here and here.regions)):
            here = None
        commuting = bool(self.commuting_until and now < self.commuting_until and not here)
        return LocationContext(
            current=self.position if stay or commuting else None,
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
        return rounded(self.position, 1)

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


def _label(text: str) -> str:
    return one_line(text, NAME_LENGTH)
