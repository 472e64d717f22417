"""An invented day, added through the API like anyone's calendar."""

from datetime import datetime, timedelta

from icalendar import Calendar, Event, Todo, vCalAddress

from crosspoll_client import Client
from crosspoll_common import clock

NAME = "crosspoll-demo.ics"

# Title, minutes from now, length, place, guests. The first has none, which makes it the person's
# own, so that its card comes in quiet hours too.
_MEETINGS = (
    ("Design review", 12, 30, "Room 4", ()),
    ("Budget catch-up", 60, 30, "", ("Demo Accountant",)),
    ("Roadmap planning", 180, 60, "Room 2", ("Demo Manager",)),
    ("Dentist", 210, 45, "High Street", ()),
)


def add_demo(client: Client) -> None:
    client.upload_source(NAME, _calendar(clock.now().replace(second=0, microsecond=0)))


def remove_demo(client: Client) -> None:
    for source in client.sources():
        if (source.via, source.label) == ("upload", NAME):
            client.remove_source(source.id)


def _calendar(now: datetime) -> bytes:
    calendar = Calendar.new(prodid="-//crosspoll//demo//EN", name="Demo day (invented)")
    calendar["X-WR-CALNAME"] = "Demo day (invented)"
    for number, (title, offset, length, place, guests) in enumerate(_MEETINGS):
        start = now + timedelta(minutes=offset)
        meeting = Event.new(
            uid=f"demo-{now:%s}-{number}",
            summary=f"[Demo] {title}",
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
        Todo.new(uid=f"demo-{now:%s}", summary="[Demo] Send the figures", end=due)
    )
    return bytes(calendar.to_ical())
