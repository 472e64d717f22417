"""Messages and meetings, in few words."""

from datetime import UTC, datetime, timedelta

from crosspoll_collector.conversation import conversation_context
from crosspoll_events.agenda import CalendarEvent, Person
from crosspoll_events.observations import Message

NOW = datetime(2026, 6, 2, 9, 45, tzinfo=UTC)


def said(text, role="user", *, hours_ago=1, channel="chat", author=""):
    time = NOW - timedelta(hours=hours_ago)
    return Message(
        id=f"{time}{text}", time=time, channel=channel, role=role, author=author, text=text
    )


def meeting(*guests, title="Catch-up", **more):
    people = tuple(Person(email=guest) if "@" in guest else Person(name=guest) for guest in guests)
    fields = {"id": title, "people": people, "people_count": len(people)} | more
    return CalendarEvent(
        series_id=title, summary=title, start=NOW, end=NOW + timedelta(hours=1), **fields
    )


def context(*messages, meetings=(), now=NOW, lookback=10):
    return conversation_context(messages, meetings, now, lookback)
