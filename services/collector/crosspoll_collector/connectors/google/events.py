"""Google's occurrences, judged and named as the iCalendar reader would from the same calendar."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC
from typing import Any, NamedTuple

from crosspoll_collector.connectors import api
from crosspoll_collector.connectors.google.listing import Listing
from crosspoll_collector.connectors.google.vevent import Item, as_vevent
from crosspoll_collector.readers.ical.blocks import Block
from crosspoll_collector.readers.ical.budget import Budget
from crosspoll_collector.readers.ical.clocks import Clock
from crosspoll_collector.readers.ical.entries import Calendar, Entry
from crosspoll_collector.readers.ical.events import describe
from crosspoll_collector.readers.ical.zones import Zones
from crosspoll_collector.readers.reading import View
from crosspoll_collector.readers.text import short_hash
from crosspoll_events.agenda import CalendarEvent, EventKind

_KINDS: dict[str, EventKind] = {
    "birthday": "free",
    "workingLocation": "free",
    "focusTime": "focus",
    "outOfOffice": "away",
}


class _Occurrence(NamedTuple):
    uid: str
    day: str
    instant: str
    event: CalendarEvent


def events_of(listing: Listing, view: View) -> tuple[list[CalendarEvent], set[str]]:
    """The occurrences in the view, and warnings."""
    budget = Budget()
    zones = Zones(Block("VCALENDAR"), view, budget)

    def occurrence(raw: Any) -> _Occurrence | None:
        if _is_tombstone(raw):
            return None
        item = Item.model_validate(raw)
        # In a colleague's calendar, the guest that Google calls "self" is the colleague.
        me = view.me | item.owner if listing.access_role == "owner" else view.me or item.owner
        block = as_vevent(item, details_hidden=listing.access_role == "freeBusyReader")
        entry = Entry.parse(block, Calendar(listing.summary, me, cancels=False, zones=zones))
        start, end = Clock(entry, view).as_written()
        details = describe(entry, entry, budget)
        details["kind"] = _KINDS.get(item.event_type, details["kind"])
        series_id = short_hash(item.uid)
        event = CalendarEvent(id=series_id, series_id=series_id, start=start, end=end, **details)
        return _Occurrence(item.uid, *_origin(item, listing), event)

    found, warnings = api.convert_each(listing.items, occurrence, titled_by="summary")
    return [event for event in _named(found) if view.overlaps(event.start, event.end)], warnings


def _is_tombstone(raw: Any) -> bool:
    """Of a deleted event Google may keep nothing but the id. Its absence says as much."""
    return isinstance(raw, dict) and raw.get("status") == "cancelled" and not raw.get("start")


def _origin(item: Item, listing: Listing) -> tuple[str, str]:
    """The day, on the series' own clock, and the instant for which it was first planned."""
    original = item.original_start_time
    if original is None:
        return "", ""
    if original.date_time is None:
        return original.stamp, original.stamp
    names = (original.time_zone, item.start.time_zone, listing.time_zone)
    zone = next(filter(None, map(api.zone_named, names)), original.date_time.tzinfo)
    return (
        original.date_time.astimezone(zone).date().isoformat(),
        original.date_time.astimezone(UTC).isoformat(),
    )


def _named(found: list[_Occurrence]) -> Iterator[CalendarEvent]:
    """By its day, or by its instant in a series that is seen to repeat within a day."""
    instants = defaultdict(set)
    for occurrence in found:
        if not occurrence.event.cancelled:
            instants[occurrence.uid, occurrence.day].add(occurrence.instant)
    frequent = {uid for (uid, _), same_day in instants.items() if len(same_day) > 1}
    for uid, day, instant, event in found:
        if event.cancelled and uid not in frequent and (uid, day) in instants:
            continue  # Left behind when the series got another time.
        key = instant if uid in frequent else day
        yield event.model_copy(update={"id": short_hash(uid, key)}) if key else event
