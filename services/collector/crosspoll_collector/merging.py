"""Makes one agenda of several calendars."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from crosspoll_events.agenda import CalendarEvent

Copy = tuple[int, CalendarEvent]
"""An occurrence, and the index of the calendar that holds it."""

_BEST_KNOWN_FIRST = ("accepted", "tentative", "unanswered", "own", "unknown", "declined")


def merge(calendars: Iterable[Sequence[CalendarEvent]]) -> list[CalendarEvent]:
    """Each occurrence once, by start. Cancelled and declined ones stay, marked as such.

    Copies share an id, or, when a tool has copied them under a new one, a time and a title.
    """
    by_id: dict[str, list[Copy]] = defaultdict(list)
    for index, calendar in enumerate(calendars):
        for event in calendar:
            by_id[event.id].append((index, event))

    alike: dict[object, list[Copy]] = defaultdict(list)
    for copies in by_id.values():
        event = _one_of(copies, by=_freshness)
        # A cancelled meeting must not take down the one that was sent to replace it.
        alike[event.id if event.cancelled else likeness(event)].append((copies[0][0], event))
    # Revisions count separately under each id, so here they say nothing.
    merged = (_one_of(copies, by=_detail) for copies in alike.values())
    return sorted(merged, key=lambda event: (event.start, event.id))


def keep_ids(
    old: Sequence[CalendarEvent], new: Sequence[CalendarEvent]
) -> tuple[CalendarEvent, ...]:
    """Some feeds make up new ids at each download. What looks the same keeps its old one."""
    old_ids, new_ids = {event.id for event in old}, {event.id for event in new}
    gone = {likeness(event): event for event in old if event.id not in new_ids}
    return tuple(
        event.model_copy(update={"id": twin.id, "series_id": twin.series_id})
        if event.id not in old_ids and (twin := gone.pop(likeness(event), None))
        else event
        for event in new
    )


def likeness(event: CalendarEvent) -> tuple[datetime, datetime, str]:
    return event.start, event.end, " ".join(event.summary.casefold().split())


def _freshness(event: CalendarEvent) -> tuple[int, ...]:
    return event.revision, event.cancelled, *_detail(event)


def _detail(event: CalendarEvent) -> tuple[int, ...]:
    return event.is_meeting, event.people_count


def _one_of(copies: list[Copy], by: Callable[[CalendarEvent], tuple[int, ...]]) -> CalendarEvent:
    first = copies[0][1]
    if len(copies) == 1:
        return first
    events = [event for _, event in copies]
    best = max(events, key=by)
    # A decline in any calendar wins, unless it only turned down a duplicate invitation.
    declined = {index for index, _ in copies} - {i for i, e in copies if e.response != "declined"}
    known = min((event.response for event in events), key=_BEST_KNOWN_FIRST.index)
    return best.model_copy(
        update={
            "id": first.id,
            "series_id": first.series_id,
            "response": "declined" if declined else known,
            "location": best.location or next((e.location for e in events if e.location), ""),
            "url": best.url or next((e.url for e in events if e.url), ""),
        }
    )
