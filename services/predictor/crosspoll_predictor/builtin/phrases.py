"""Wording that the rules share.

A card can be held or put off, so it names the time ("at 10:00"), not the wait ("in 15 minutes").
"""

from collections.abc import Sequence
from datetime import datetime

from crosspoll_events.agenda import CalendarEvent
from crosspoll_events.settings import Settings

NAMES_SHOWN = 3


def clock(instant: datetime, settings: Settings) -> str:
    return f"{instant.astimezone(settings.zone):%H:%M}"


def day(instant: datetime, settings: Settings) -> str:
    local = instant.astimezone(settings.zone)
    return f"{local:%a} {local.day} {local:%b}"


def day_and_clock(instant: datetime, settings: Settings) -> str:
    return f"{day(instant, settings)} at {clock(instant, settings)}"


def past_day(instant: datetime, now: datetime, settings: Settings) -> str:
    """With its year, unless that is this one."""
    year = settings.day_of(instant).year
    return day(instant, settings) + ("" if year == settings.day_of(now).year else f" {year}")


def name(meeting: CalendarEvent) -> str:
    return meeting.summary or "Untitled meeting"


def guests(meeting: CalendarEvent) -> str:
    coming = [person for person in meeting.people if not person.declined]
    unlisted = max(meeting.people_count - len(meeting.people), 0)
    names = [name for person in coming if (name := person.name or person.email)]
    return listing(names, NAMES_SHOWN, unlisted) if names else ""


def listing(items: Sequence[str], most: int, unlisted: int = 0) -> str:
    """A, B and C; or A, B, C and 2 more."""
    shown = list(items[:most])
    if rest := len(items) - len(shown) + unlisted:
        shown.append(f"{rest} more")
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?", "…")) else ".")


def excerpt(text: str, most: int = 160) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else line[:most].rsplit(" ", 1)[0] + "…"
