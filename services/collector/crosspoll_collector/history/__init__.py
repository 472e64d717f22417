"""Past activity and locations, from bytes to values. No I/O, no clock, no state between calls."""

from datetime import tzinfo

from crosspoll_collector.history.activity_log import ActivityLog, Row, read_activity_log
from crosspoll_collector.history.days import DateOrder
from crosspoll_collector.history.formats import is_timeline
from crosspoll_collector.history.limits import MAX_BYTES
from crosspoll_collector.history.table import is_activity_log
from crosspoll_collector.history.timeline import Timeline, read_timeline

__all__ = [
    "MAX_BYTES",
    "ActivityLog",
    "DateOrder",
    "Row",
    "Timeline",
    "is_activity_log",
    "read_activity_log",
    "read_history",
    "read_timeline",
]


def read_history(
    content: bytes, *, zone: tzinfo, date_order: DateOrder | None = None
) -> ActivityLog | Timeline:
    """Whichever of the two the content is."""
    if is_timeline(content):
        return read_timeline(content)
    return read_activity_log(content, zone=zone, date_order=date_order)
