"""A person's places: how they are found, labelled, merged and dropped."""

from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, Field

from crosspoll_collector.whereabouts.geometry import distance_m
from crosspoll_collector.whereabouts.places import HOME, WORK, KnownPlace, sounds_like_work
from crosspoll_collector.whereabouts.stays import CLEARLY_AWAY_M, MARGIN_M
from crosspoll_events.observations import GeoPoint, Visit

MAX_PLACES = 200
MAX_RENAMED = 200

_NEWCOMERS = 20
"""The places visited last are spared, or a full atlas could never learn another."""
_HOME_NIGHTS = 2.5
_WORK_HOURS = 18
_WORK_SHARE = 0.25
_LEAD = 1.5
"""How far a place must be ahead to take a label from another."""
_MOVED_AWAY = timedelta(days=30)
_NEVER = datetime.min.replace(tzinfo=UTC)


class Atlas(BaseModel):
    places: list[KnownPlace] = Field(default_factory=list)
    renamed: dict[str, str] = Field(default_factory=dict)
    """From each former label to the present one. A label that is in use is never a key."""
    discovered: int = 0

    def find(self, label: str) -> KnownPlace | None:
        return next((place for place in self.places if place.is_called(label)), None)

    def is_workplace(self, label: str) -> bool:
        place = self.find(label)
        return sounds_like_work(label) or (place is not None and place is self._most_worked_at())

    def _numbered(self, number: int | None) -> KnownPlace | None:
        return next((place for place in self.places if place.number == number), None)

    def _at(self, point: GeoPoint | None, margin_m: float = 0) -> KnownPlace | None:
        """The nearest place that reaches the point."""
        reaching = [
            (distance_m(place.point, point), place.number, place)
            for place in self.places
            if point and place.point and place.reaches(point, margin_m)
        ]
        return min(reaching)[2] if reaching else None

    def _discover(self, point: GeoPoint | None) -> KnownPlace:
        self.discovered += 1
        while self.find(label := f"place {self.discovered}") or label in self.renamed:
            self.discovered += 1
        place = KnownPlace(number=self.discovered, label=label, point=point)
        self.places.append(place)
        return place

    def _found(self, label: str, point: GeoPoint | None) -> KnownPlace:
        """A new place that comes with a label, and so has no former one."""
        place = self._discover(point)
        place.label = label
        self._retire(label, label)
        return place

    def _in_region(self, region: str, point: GeoPoint | None) -> KnownPlace:
        key = region.casefold()
        if place := next((place for place in self.places if key in place.regions), None):
            return place
        place = self.find(region)
        if place and not place.named and point and not place.reaches(point, CLEARLY_AWAY_M):
            self._unlabel(place)  # The device knows better than a guess where home is.
            place = None
        if not place:
            nearby = self._at(point, MARGIN_M)
            place = nearby if nearby and not nearby.regions else self._found(region, None)
        if not place.named:
            self._relabel(place, region)
        place.named = True
        place.answer_to(region)
        return place

    def _visited(self, visit: Visit, label: str) -> KnownPlace:
        place, namesake = self._at(visit.point, MARGIN_M), self.find(label)
        if not place and namesake and not namesake.point:
            return namesake
        if namesake and namesake is not place and self._has_moved(namesake, visit):
            self._unlabel(namesake)
            namesake = None
        if label and not namesake:
            place = place or self._found(label, visit.point)
            if not (place.named or place.titled):
                self._relabel(place, label)
                place.titled = True
        return place or self._discover(visit.point)

    def _has_moved(self, place: KnownPlace, visit: Visit) -> bool:
        return place.is_guess() and visit.start - (place.last_visit or _NEVER) > _MOVED_AWAY

    def _relabel(self, place: KnownPlace, label: str) -> None:
        former, place.label = place.label, label
        self._retire(former, label)

    def _unlabel(self, place: KnownPlace) -> None:
        """Frees its label for another place. What was learned under that label stays with it."""
        label = f"place {place.number}"
        while self.find(label):
            label += "b"
        place.label, place.titled = label, False
        self._retire(label, label)

    def _retire(self, former: str, label: str) -> None:
        renamed = {old: label if new == former else new for old, new in self.renamed.items()}
        renamed[former] = label
        current = [
            (old, new)
            for old, new in renamed.items()
            if old.casefold() != label.casefold() or old == former != label
        ]
        self.renamed = dict(current[-MAX_RENAMED:])

    def _drop(self, place: KnownPlace) -> None:
        self.places.remove(place)
        self.renamed = {old: new for old, new in self.renamed.items() if new != place.label}

    def _make_room(self, keep: KnownPlace | None) -> None:
        if len(self.places) <= MAX_PLACES:
            return
        by_age = sorted(self.places, key=lambda place: place.last_visit or _NEVER)
        newcomers = {place.number for place in by_age[-_NEWCOMERS:]}
        by_worth = sorted(
            by_age, key=lambda p: (p is keep, p.named, p.number in newcomers, p.visits)
        )
        for place in by_worth[:-MAX_PLACES]:
            self._drop(place)

    def _guess_home_and_work(self) -> None:
        self._award(HOME, self._most_slept_at(), "nights")
        self._award(WORK, self._most_worked_at(), "weekday_hours")

    def _award(self, label: str, place: KnownPlace | None, measure: str) -> None:
        holder = self.find(label)
        if not place or place is holder or place.named or (place.titled and place.label != WORK):
            return
        if holder:
            scores = self._scores(measure)
            if holder.named or scores[place.number] < _LEAD * scores[holder.number]:
                return
            self._unlabel(holder)
        self._relabel(place, label)

    def _most_slept_at(self) -> KnownPlace | None:
        nights = self._scores("nights")
        best = max(self.places, key=lambda place: nights[place.number], default=None)
        return best if best and nights[best.number] >= _HOME_NIGHTS else None

    def _most_worked_at(self) -> KnownPlace | None:
        """Home apart, and only if it holds a fair share: a café is not work for the retired."""
        hours, nights = self._scores("weekday_hours"), self._scores("nights")
        bed = self._most_slept_at()
        # Until home is known, a place that is slept at as much as it is worked at may be it.
        others = (
            place
            for place in self.places
            if place is not bed and not place.is_called(HOME)
            if nights[place.number] * 16 < hours[place.number]
        )
        best = max(others, key=lambda place: hours[place.number], default=None)
        enough = max(_WORK_HOURS, _WORK_SHARE * sum(hours.values()))
        return best if best and hours[best.number] >= enough else None

    def _scores(self, measure: str) -> dict[int, float]:
        now = max((place.last_visit or _NEVER for place in self.places), default=_NEVER)
        return {p.number: getattr(p, measure) * p.freshness(now) for p in self.places}
