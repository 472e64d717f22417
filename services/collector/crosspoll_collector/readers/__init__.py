"""Calendars and task lists, from bytes to values. No I/O, no clock, no state between calls."""

from crosspoll_collector.readers.reading import MAX_BYTES, Reading, too_large
from crosspoll_collector.readers.source import read_source

__all__ = ["MAX_BYTES", "Reading", "read_source", "too_large"]
