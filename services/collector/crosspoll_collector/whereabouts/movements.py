"""How a stay becomes an arrival and a departure, and how long a journey lasts."""

from collections.abc import Iterator
from datetime import datetime, timedelta, tzinfo

from pydantic import BaseModel, Field

from crosspoll_collector.whereabouts.atlas import Atlas
from crosspoll_collector.whereabouts.coverage import Span, extended
from crosspoll_collector.whereabouts.places import KnownPlace
from crosspoll_collector.whereabouts.stays import DWELL, LOST, MARGIN_M, SILENCE, Stay, is_moving
from crosspoll_events.activities import Activity
from crosspoll_events.observations import Fix

JOURNEY = timedelta(hours=1)
"""How long after leaving a place someone is taken to be on their way, with no further sign."""
_RECENT = 3


class Call(BaseModel):
    """The latest time at a place."""

    place: int
    arrived_at: datetime | None = None
    left_at: datetime | None = None


class Movements(Atlas):
    stay: Stay | None = None
    commuting_until: datetime | None = None
    recent: list[Call] = Field(default_factory=list)
    """Newest first."""
    covered: list[Span] = Field(default_factory=list)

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

    def _here(self) -> KnownPlace | None:
        return self._numbered(self.stay.place) if self.stay else None

    def _move_on(self, fix: Fix, zone: tzinfo, place: KnownPlace | None = None) -> list[Activity]:
        """Ends the stay, and starts another at the fix."""
        departures = self._depart(fix.time, zone)
        self.stay = Stay.at(fix)
        if place := place or self._at(fix.point):
            self.stay.place, self.stay.radius_m = place.number, place.radius_m
            self.stay.centre = self.stay.anchor = place.point or fix.point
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
        self._make_room(keep=place)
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

    def _depart(self, when: datetime, zone: tzinfo) -> list[Activity]:
        departures = self._end_stay(when, zone)
        if departures:
            self._be_under_way(when + JOURNEY)
        return departures

    def _be_under_way(self, until: datetime) -> None:
        if not (self.stay and self.stay.arrived):
            self.commuting_until = max(until, self.commuting_until or until)

    def _remember(self, call: Call) -> None:
        self.recent = [call, *(c for c in self.recent if c.place != call.place)][:_RECENT]
