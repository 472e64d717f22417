"""iCalendar (RFC 5545), as real producers write it."""

from crosspoll_collector.readers.ical.reader import read_calendars

__all__ = ["read_calendars"]
