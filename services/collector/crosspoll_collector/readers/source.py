"""The one door: detects a source's kind and hands it to its reader."""

from collections.abc import Collection
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from crosspoll_collector.readers import encoding, formats
from crosspoll_collector.readers.ical import read_calendars
from crosspoll_collector.readers.reading import MAX_BYTES, Reading, View, too_large
from crosspoll_collector.readers.todotxt import read_todo_txt
from crosspoll_common.errors import Problem


def read_source(
    content: bytes,
    *,
    start: datetime,
    end: datetime,
    zone: ZoneInfo,
    me: Collection[str] = (),
    filename: str = "",
    max_events: int = 20_000,
) -> Reading:
    """Read an iCalendar file, a zip of them, or a todo.txt. Raises `Problem` and nothing else.

    The events are all occurrences that overlap [start, end), cancelled and declined ones too.
    `me` holds the person's email addresses. `filename` is what tells an emptied or plain
    task list from a broken feed.
    """
    if len(content) > MAX_BYTES:
        raise too_large()
    addresses = frozenset(address.strip().lower().removeprefix("mailto:") for address in me)
    view = View(start.astimezone(UTC), end.astimezone(UTC), zone, addresses - {""})
    try:
        return _read(content, filename, view, max_events)
    except Problem:
        raise
    except Exception as error:  # A stranger's bytes meet several libraries; none may crash a sync.
        raise Problem(
            f"The file is damaged in a way that cannot be read ({type(error).__name__}). "
            "Export it again."
        ) from error


def _read(content: bytes, filename: str, view: View, max_events: int) -> Reading:
    files = [encoding.narrow(file) for file in formats.unpack(content)]
    if calendars := [file for file in files if formats.is_calendar(file)]:
        return read_calendars(calendars, view, max_events)
    formats.require_task_list(files[0], filename)
    return read_todo_txt(files[0], view)
