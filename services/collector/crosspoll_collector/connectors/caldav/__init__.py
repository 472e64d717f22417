"""Calendars and task lists on a CalDAV server, such as iCloud or Nextcloud."""

import asyncio

import httpx
from pydantic import Field, SecretStr

from crosspoll_collector.connectors import Connector, Errand, Options, Reading, api
from crosspoll_collector.connectors.caldav.dav import Dav
from crosspoll_collector.connectors.caldav.discovery import Calendar, discover
from crosspoll_collector.connectors.caldav.objects import download, read_object
from crosspoll_collector.merging import merge
from crosspoll_collector.readers.ical.people import is_email
from crosspoll_collector.readers.reading import MAX_TASKS, task_list, too_many_tasks
from crosspoll_collector.readers.text import quoted
from crosspoll_common.errors import Problem

_MAX_CALENDARS = 50
_MAX_EVENTS = 20_000


class CalDavOptions(Options):
    url: api.Server = Field(default="https://caldav.icloud.com/", min_length=1)
    """The address of the server, the account or one calendar."""
    username: str = Field(min_length=1)
    """For iCloud, your Apple Account's email address."""
    password: SecretStr
    """For iCloud, an app-specific password."""
    calendar: str = ""
    """The names of the calendars to read, with commas between them. By default, all."""
    name: str = ""
    """What to call this source."""


async def _read(options: CalDavOptions, errand: Errand) -> Reading:
    url = httpx.URL(options.url)
    dav = Dav(errand.web, options.username, options.password.get_secret_value())
    account = await discover(dav, url)
    calendars = _chosen(account.calendars, options.calendar)
    me = {*errand.view.me, *filter(_is_address, [options.username, *account.addresses])}
    readings, occurrences = [], 0
    for calendar in calendars:
        for href, text in sorted((await download(dav, calendar, errand.view)).items()):
            # A thread for each object, since only between two can the deadline stop the work.
            readings.append(await asyncio.to_thread(read_object, href, text, errand.view, me))
            occurrences += len(readings[-1].events)
            if occurrences > _MAX_EVENTS:
                raise Problem(f"There are over {_MAX_EVENTS:,} events. Choose fewer calendars.")
    tasks = {task.id: task for reading in readings for task in reading.tasks}
    if sum(not task.completed for task in tasks.values()) > MAX_TASKS:
        raise too_many_tasks()
    named = options.calendar or len(calendars) == 1
    title = ", ".join(c.name for c in calendars) if named else f"{options.username} at {url.host}"
    return Reading(
        kind="calendar",
        name=api.short_name(options.name or title),
        events=tuple(await asyncio.to_thread(merge, [reading.events for reading in readings])),
        tasks=task_list(tasks.values()),
        warnings=tuple(sorted({warning for reading in readings for warning in reading.warnings})),
    )


def _is_address(text: str) -> bool:
    return is_email(text.lower().removeprefix("mailto:"))


def _chosen(calendars: list[Calendar], names: str) -> list[Calendar]:
    if not calendars:
        raise Problem("The account has no calendars. Make one, or check the username.")
    known = {calendar.name.casefold() for calendar in calendars}
    wanted = [names] if names.casefold() in known else api.listed(names)  # One may hold a comma.
    for name in wanted:
        if api.short_name(name).casefold() not in known:
            choice = ", ".join(quoted(calendar.name) for calendar in calendars[:_MAX_CALENDARS])
            raise Problem(f"There is no calendar {quoted(name)}. Choose among {choice}.")
    folded = {api.short_name(name).casefold() for name in wanted}
    chosen = [c for c in calendars if not wanted or c.name.casefold() in folded]
    if len(chosen) > _MAX_CALENDARS:
        raise Problem(f"There are over {_MAX_CALENDARS} calendars. Name some: calendar=Work,Home.")
    return chosen


def _identity(options: CalDavOptions) -> str:
    calendars = ",".join(api.listed(options.calendar.casefold()))
    return f"{options.url.rstrip('/')} {options.username} {calendars}".strip()


CONNECTOR = Connector(
    summary="Calendars and tasks on iCloud, Nextcloud or any CalDAV server",
    options=CalDavOptions,
    read=_read,
    identity=_identity,
)
