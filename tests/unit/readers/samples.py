"""Small invented calendars, and the ways in which a file gets saved."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from crosspoll_collector.readers import Reading, read_source
from crosspoll_events.agenda import CalendarEvent

ME = "ana@example.com"


def component(name: str, *lines: str) -> str:
    return "\r\n".join([f"BEGIN:{name}", *lines, f"END:{name}"])


def calendar(*lines: str) -> str:
    return component("VCALENDAR", "VERSION:2.0", *lines) + "\r\n"


def event(*lines: str, uid: str = "one@example.com") -> str:
    return component("VEVENT", f"UID:{uid}", *lines)


def todo(*lines: str, uid: str = "task@example.com") -> str:
    return component("VTODO", f"UID:{uid}", *lines)


def read(
    content: str | bytes,
    start: str = "2026-12-01",
    end: str = "2026-12-08",
    zone: str = "UTC",
    **options: Any,
) -> Reading:
    tz = ZoneInfo(zone)
    return read_source(
        content.encode() if isinstance(content, str) else content,
        start=datetime.fromisoformat(start).replace(tzinfo=tz),
        end=datetime.fromisoformat(end).replace(tzinfo=tz),
        zone=tz,
        **options,
    )


def meeting(*lines: str, header: str = "", me: tuple[str, ...] = (ME,)) -> CalendarEvent:
    """The one event that these lines describe."""
    (found,) = read(calendar(header, event("DTSTART:20261202T100000Z", *lines)), me=me).events
    return found


def starts(reading: Reading) -> list[str]:
    return [f"{found.start:%m-%d %H:%M}" for found in reading.events]


def spans(reading: Reading) -> list[str]:
    return [f"{found.start:%m-%d %H:%M} to {found.end:%m-%d %H:%M}" for found in reading.events]


SAVED_AS: dict[str, Callable[[str], bytes]] = {
    "utf-8": str.encode,
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-le": lambda text: text.encode("utf-16-le"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "cp1252": lambda text: text.encode("cp1252", "replace"),
    "lf": lambda text: re.sub("\r?\n", "\n", text).encode(),
    "cr": lambda text: re.sub("\r?\n", "\r", text).encode(),
    "cr cr lf": lambda text: re.sub("\r?\n", "\r\r\n", text).encode(),
    "leading blank lines": lambda text: f"\r\n\r\n{text}".encode(),
}


def folded_inside_characters(text: str) -> bytes:
    return re.sub(rb"([\xc2-\xf4])", rb"\1\r\n ", text.encode())
