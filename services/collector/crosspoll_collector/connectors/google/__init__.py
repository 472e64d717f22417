"""Google Calendar, through its API."""

import asyncio

from crosspoll_collector.connectors import Connector, Errand, Reading, api
from crosspoll_collector.connectors.google.consent import sign_in
from crosspoll_collector.connectors.google.events import events_of
from crosspoll_collector.connectors.google.listing import list_events
from crosspoll_collector.connectors.google.options import GoogleOptions
from crosspoll_collector.merging import merge


async def _read(options: GoogleOptions, errand: Errand) -> Reading:
    names, calendars, warnings = [], [], set()
    for calendar_id in options.calendars:
        listing = await list_events(calendar_id, options, errand)
        events, skipped = await asyncio.to_thread(events_of, listing, errand.view)
        names.append(listing.summary)
        calendars.append(events)
        warnings |= skipped
    return Reading(
        kind="calendar",
        name=api.short_name(options.name or ", ".join(filter(None, names)) or "Google Calendar"),
        events=tuple(await asyncio.to_thread(merge, calendars)),
        warnings=tuple(sorted(warnings)),
    )


CONNECTOR = Connector(
    summary="Your Google calendars",
    options=GoogleOptions,
    read=_read,
    identity=lambda options: f"{','.join(options.calendars)} {options.name}".strip(),
    sign_in=sign_in,
)
