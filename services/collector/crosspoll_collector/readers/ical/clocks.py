"""The wall clock that a series keeps, and the way from it to real instants."""

from datetime import UTC, datetime, time, timedelta, tzinfo

from crosspoll_collector.readers.ical.entries import Entry
from crosspoll_collector.readers.ical.stamps import DAY, ZULU, Stamp, shifted
from crosspoll_collector.readers.reading import View

_SECOND = timedelta(seconds=1)


class Clock:
    """Puts every time that an entry mentions on the clock of its start."""

    def __init__(self, entry: Entry, view: View) -> None:
        self._entry = entry
        self._zones = entry.calendar.zones
        self.zone: tzinfo = view.zone if entry.all_day else self._zones.for_series(entry.start.tzid)

    def wall(self, stamp: Stamp) -> datetime:
        if self._entry.all_day:
            # Exchange writes a day as its local midnight in UTC, which may fall the evening before.
            nearest = shifted(stamp.wall, DAY / 2 - _SECOND) if stamp.tzid == ZULU else stamp.wall
            return _midnight(nearest)
        if not stamp.tzid or (zone := self._zones.get(stamp.tzid)) is self.zone:
            return stamp.wall
        return self.shows(stamp.wall.replace(tzinfo=zone))

    def shows(self, instant: datetime) -> datetime:
        try:
            return instant.astimezone(self.zone).replace(tzinfo=None)
        except OverflowError:  # Year 1 or 9999, which producers use for "always" and "never".
            return instant.replace(tzinfo=None)

    def span(self) -> tuple[datetime, datetime]:
        """The entry's own start and end. Written the wrong way round, they are swapped."""
        entry = self._entry
        start = self.wall(entry.start)
        if isinstance(entry.end, timedelta):
            end = shifted(start, entry.end)
        elif entry.all_day:
            end = _midnight(shifted(entry.end.wall, _SECOND))
        else:
            end = self.wall(entry.end)
        if entry.all_day and start == end and entry.block.name == "VEVENT":
            return start, shifted(start, DAY)
        return (
            (start, end)
            if self.instant(start) <= self.instant(end) or start < end
            else (end, start)
        )

    def until(self, stamp: Stamp) -> datetime:
        """The last moment at which an occurrence may start."""
        if stamp.is_date:
            return datetime.combine(stamp.wall, time.max)
        if self._entry.all_day and stamp.tzid == ZULU and stamp.wall.second == 59:
            # The last second of a day, in some zone: the day that follows is not included.
            return shifted(self.wall(stamp), -_SECOND)
        return self.wall(stamp)

    def instant(self, wall: datetime) -> datetime:
        try:
            return wall.replace(tzinfo=self.zone).astimezone(UTC)
        except OverflowError:
            return wall.replace(tzinfo=UTC)

    def as_written(self) -> tuple[datetime, datetime]:
        """The instants of the entry's own start and end."""
        start, end = self.span()
        begins, ends = self.instant(start), self.instant(end)
        # A start that the clocks skip moves forward, and may pass the end.
        if self._lasts_hours() or (ends <= begins and start < end):
            return begins, shifted(begins, abs(end - start))
        return begins, ends

    def repeated(self, start: datetime, end: datetime) -> tuple[datetime, datetime]:
        """The instants of a repetition. At a time that clocks skip or repeat, its length rules."""
        begins = self.instant(start)
        irregular = self._is_irregular(start) or self._is_irregular(end)
        if not self._entry.all_day and (irregular or self._lasts_hours()):
            return begins, shifted(begins, abs(end - start))
        return begins, max(begins, self.instant(end))

    def _lasts_hours(self) -> bool:
        """A DURATION in hours is elapsed time; one in days follows the wall clock."""
        return isinstance(self._entry.end, timedelta) and bool(self._entry.end % DAY)

    def _is_irregular(self, wall: datetime) -> bool:
        return self.instant(wall) != self.instant(wall.replace(fold=1))


def _midnight(wall: datetime) -> datetime:
    return datetime.combine(wall, time())
