"""Finds what changed among the next day's meetings."""

from collections.abc import Iterator, Mapping, Sequence, Set
from datetime import datetime, timedelta

from crosspoll_collector.merging import likeness
from crosspoll_events.agenda import CalendarEvent
from crosspoll_events.frames import ChangeKind, MeetingChange

HORIZON = timedelta(hours=24)
MOST_NEWS = 50
"""Every frame carries them all, so each one slows every card."""


def find_news(
    before: Sequence[CalendarEvent],
    after: Sequence[CalendarEvent],
    known_until: datetime,
    now: datetime,
    listed: Set[str] = frozenset(),
) -> Iterator[MeetingChange]:
    """`before` reached only to `known_until`: what lies past that is not new, just newly seen.

    `listed` has the ids in all calendars. One that `after` lacks was merged into another copy.
    """

    def soon(meeting: CalendarEvent) -> bool:
        return now < meeting.start <= now + HORIZON

    def news(
        kind: ChangeKind, meeting: CalendarEvent, previous_start: datetime | None = None
    ) -> MeetingChange:
        last_mention = max(meeting.start, previous_start or now)
        return MeetingChange(
            kind=kind,
            meeting=meeting,
            previous_start=previous_start,
            noticed_at=now,
            useful_until=min(last_mention, now + HORIZON),
        )

    old = {event.id: event for event in before if event.is_meeting and event.is_on}
    known = {event.id for event in before if not event.cancelled}
    new = {event.id: event for event in after}
    # One copy of a meeting can give way to another without anything having happened.
    was_on = {likeness(event) for event in old.values()}
    still_there = {likeness(event) for event in after if not event.cancelled}

    for was in old.values():
        meeting = new.get(was.id)
        if meeting is None and was.id in listed:
            continue
        if meeting is None or meeting.cancelled:
            if soon(was) and likeness(was) not in still_there:
                yield news("cancelled" if meeting else "removed", was)
        elif not (meeting.is_on and meeting.is_meeting):
            continue
        elif meeting.start != was.start and (soon(was) or soon(meeting)):
            yield news("moved", meeting, was.start)
        elif meeting.others_declined and not was.others_declined and soon(meeting):
            yield news("deserted", meeting)

    for meeting in after:
        is_new = meeting.id not in known and likeness(meeting) not in was_on
        is_news = meeting.is_meeting and meeting.is_on and soon(meeting)
        if is_new and is_news and meeting.start < known_until:
            yield news("added", meeting)


def still_true(
    news: Mapping[str, MeetingChange], agenda: Sequence[CalendarEvent], now: datetime
) -> dict[str, MeetingChange]:
    meetings = {event.id: event for event in agenda if event.is_on}

    def holds(change: MeetingChange) -> bool:
        meeting = meetings.get(change.meeting.id)
        if change.kind in ("cancelled", "removed"):
            return meeting is None
        if meeting is None or meeting.start != change.meeting.start:
            return False
        return change.kind != "deserted" or meeting.others_declined

    return {
        key: change for key, change in news.items() if change.useful_until > now and holds(change)
    }


def most_pressing(news: Mapping[str, MeetingChange]) -> dict[str, MeetingChange]:
    """As many as are kept: those of the meetings that start soonest, or were to."""

    def matters_at(key: str) -> datetime:
        start = news[key].meeting.start
        return min(start, news[key].previous_start or start)

    kept = set(sorted(news, key=matters_at)[:MOST_NEWS])
    return {key: change for key, change in news.items() if key in kept}
