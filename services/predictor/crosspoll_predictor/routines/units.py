"""Times are whole seconds. A `clock` time counts them from 1970 on the person's own wall clock."""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
NEVER = 400 * DAY
"""Longer than anything that is remembered."""
SATURDAY = 5

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECOND = timedelta(seconds=1)


def seconds(time: datetime) -> int:
    return (time - _EPOCH) // _SECOND


def instant(utc: int) -> datetime:
    return _EPOCH + int(utc) * _SECOND


def clock_of(time: datetime, zone: tzinfo) -> int:
    return seconds(time.astimezone(zone).replace(tzinfo=UTC))


def when_clock_shows(clock: int, zone: tzinfo) -> datetime:
    return instant(clock).replace(tzinfo=zone).astimezone(UTC)


def weekday(clock: Ints) -> Ints:
    """Monday is 0."""
    return (clock // DAY + 3) % 7


def around_the_clock(difference: Ints) -> Ints:
    """The same difference in time of day, the short way round."""
    return (difference + DAY // 2) % DAY - DAY // 2


def faded(age: Ints | Floats, half_life: float) -> Floats:
    weights: Floats = np.exp2(age.astype(np.float32) * np.float32(-1 / half_life))
    return weights


def bell(distance: Ints | Floats, width: float) -> Floats:
    spans = distance.astype(np.float32) / np.float32(width)
    heights: Floats = np.exp(-0.5 * np.minimum(spans * spans, 60))  # Tinier floats are slow.
    return heights


def log_span(span: Ints) -> Floats:
    """A duration on the scale where 5 and 15 minutes differ about as 5 and 15 hours do."""
    scaled: Floats = np.log((span.astype(np.float32) + MINUTE) / np.float32(HOUR))
    return scaled
