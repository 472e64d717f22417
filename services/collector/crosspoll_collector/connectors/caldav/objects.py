"""Downloads a calendar's events and tasks, and reads each on its own."""

from datetime import UTC, timedelta
from urllib.parse import unquote

from crosspoll_collector.connectors.caldav.dav import XMLNS, Dav, Resource, incomplete
from crosspoll_collector.connectors.caldav.discovery import Calendar, last_segment
from crosspoll_collector.readers import Reading, read_source
from crosspoll_collector.readers.reading import View
from crosspoll_collector.readers.text import quoted
from crosspoll_common.errors import Problem

# A server places all-day and floating events in a zone of its own choice.
_ANY_ZONE = timedelta(days=1)
_QUERY = (
    f"<c:calendar-query {XMLNS}><d:prop><d:getetag/><c:calendar-data/></d:prop>"
    '<c:filter><c:comp-filter name="VCALENDAR"><c:comp-filter name="{component}">{condition}'
    "</c:comp-filter></c:comp-filter></c:filter></c:calendar-query>"
)


async def download(dav: Dav, calendar: Calendar, view: View) -> dict[str, str]:
    """The iCalendar text of each object, by its href."""
    start, end = (view.start - _ANY_ZONE).astimezone(UTC), (view.end + _ANY_ZONE).astimezone(UTC)
    conditions = {
        "VEVENT": f'<c:time-range start="{start:%Y%m%dT%H%M%SZ}" end="{end:%Y%m%dT%H%M%SZ}"/>',
        "VTODO": "",  # iCloud cannot search tasks by time, and an open one matters at any age.
    }
    objects = {}
    for component in sorted(conditions.keys() & calendar.components):
        query = _QUERY.format(component=component, condition=conditions[component])
        for resource in await dav.report(calendar.url, query):
            if texts := resource.texts("c:calendar-data"):
                objects[resource.href] = texts[0]
            elif _is_withheld(resource):
                raise incomplete(calendar.url)
    return objects


def _is_withheld(resource: Resource) -> bool:
    """Unlike an object that was just deleted, an empty one, or the calendar's own entry."""
    is_calendar = unquote(resource.href).rstrip("/").endswith(resource.base.path.rstrip("/"))
    return not (is_calendar or resource.status in {404, 410} or resource.find("c:calendar-data"))


def read_object(href: str, text: str, view: View, me: set[str]) -> Reading:
    try:
        return read_source(
            text.encode(), start=view.start, end=view.end, zone=view.zone, me=me, filename="a.ics"
        )
    except Problem as problem:
        return Reading("calendar", warnings=(f"Skipped {quoted(last_segment(href))}. {problem}",))
