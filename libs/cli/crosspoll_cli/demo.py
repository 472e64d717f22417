"""An invented day, added through the API like anyone's calendar and chat."""

from datetime import datetime, timedelta

from icalendar import Calendar, Event, Todo, vCalAddress

from crosspoll_client import Client
from crosspoll_client.observations import Said
from crosspoll_common import clock
from crosspoll_events.predictions import DEMO_MARK

NAME = "crosspoll-demo.ics"
CHAT = "Demo chat (invented)"

# Title, minutes from now, length, place, guests. The first has none, which makes it the person's
# own, so that its card comes in quiet hours too.
_MEETINGS = (
    ("Design review", 12, 30, "Room 4", ()),
    ("Budget catch-up", 60, 30, "", ("Demo Accountant",)),
    ("Roadmap planning", 180, 60, "Room 2", ("Demo Manager",)),
    ("Dentist", 210, 45, "High Street", ()),
)
# What briefs and answers quote: author, hours ago, text. Documents would not do, since adding one
# waits for a model to download, and the first card could be accepted before then.
_MESSAGES = (
    ("Demo Manager", 27, "Roadmap planning has to choose between offline mode and the new search."),
    ("Demo Accountant", 22, "The travel budget is 8 percent over, so bring the figures."),
    ("Demo Designer", 20, "The design review will settle which of two checkout pages we ship."),
    ("Demo Tester", 4, "For the design review: 7 of 9 testers were faster on the shorter page."),
)


def add_demo(client: Client) -> None:
    now = clock.now().replace(second=0, microsecond=0)
    client.push(*_chat(now), source=CHAT)
    client.upload_source(NAME, _calendar(now))


def remove_demo(client: Client) -> None:
    for source in client.sources():
        if (source.via, source.label) in (("upload", NAME), ("push", CHAT)):
            client.remove_source(source.id)


def _chat(now: datetime) -> list[Said]:
    return [
        Said(role="other", author=who, time=now - timedelta(hours=ago), text=text, channel="team")
        for who, ago, text in _MESSAGES
    ]


def _calendar(now: datetime) -> bytes:
    calendar = Calendar.new(prodid="-//crosspoll//demo//EN", name="Demo day (invented)")
    calendar["X-WR-CALNAME"] = "Demo day (invented)"
    for number, (title, offset, length, place, guests) in enumerate(_MEETINGS):
        start = now + timedelta(minutes=offset)
        meeting = Event.new(
            uid=f"demo-{now:%s}-{number}",
            summary=f"{DEMO_MARK} {title}",
            start=start,
            end=start + timedelta(minutes=length),
            location=place or None,
            url=f"https://meet.example.com/demo-{number}" if guests else None,
        )
        for guest in guests:
            address = f"{guest.lower().replace(' ', '.')}@example.com"
            meeting.add("ATTENDEE", vCalAddress.new(address, cn=guest))
        calendar.add_component(meeting)
    due = now + timedelta(minutes=90)
    calendar.add_component(
        Todo.new(uid=f"demo-{now:%s}", summary=f"{DEMO_MARK} Send the figures", end=due)
    )
    return bytes(calendar.to_ical())
