"""A small town, and a person whose state goes through JSON after every event."""

from datetime import UTC, datetime, timedelta
from math import cos, radians
from zoneinfo import ZoneInfo

from crosspoll_collector.whereabouts import Whereabouts
from crosspoll_events.observations import Fix, GeoPoint, Visit

ZONE = ZoneInfo("America/New_York")
MONDAY = datetime(2026, 4, 6, tzinfo=ZONE).astimezone(UTC)
HOUR, DAY = 60, 24 * 60
HOME, OFFICE, GYM = (0, 0), (6000, 2000), (2500, -1500)


def at(minutes):
    return MONDAY + timedelta(minutes=minutes)


def point(where):
    """From metres east and north of home."""
    east, north = where
    return GeoPoint(lat=40.7 + north / 111_195, lng=-74 + east / 111_195 / cos(radians(40.7)))


def visit(start, end, where, label=""):
    return Visit(start=at(start), end=at(end), point=point(where), label=label)


def working_days(first, count, home=HOME, office=OFFICE):
    return [
        stay
        for day in range(first * DAY, (first + count) * DAY, DAY)
        for stay in (
            visit(day + 9 * HOUR, day + 17 * HOUR, office),
            visit(day + 18 * HOUR, day + 32 * HOUR, home),
        )
    ]


class Person:
    def __init__(self):
        self.state = Whereabouts()
        self.activities = []

    def fix(self, minute, where=None, **details):
        fix = Fix(time=at(minute).astimezone(ZONE), point=where and point(where), **details)
        return self._note(self.state.take_fix(fix, ZONE))

    def wait(self, minute):
        return self._note(self.state.settle(at(minute), ZONE))

    def imports(self, visits):
        return self._note(self.state.take_visits(visits, ZONE))

    def stay(self, start, end, where):
        return self.fix(start, where) + self.fix(start + 10, where) + self.fix(end, where)

    def context(self, minute):
        return self.state.context(at(minute))

    def labels(self):
        return [place.label for place in self.state.places]

    def _note(self, activities):
        reloaded = Whereabouts.model_validate_json(self.state.model_dump_json(exclude_none=True))
        assert reloaded == self.state
        self.state = reloaded
        self.activities += activities
        return [(a.action, (a.time - MONDAY) / timedelta(minutes=1)) for a in activities]
