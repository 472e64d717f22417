"""Invented calendars, as text."""

from datetime import UTC, datetime, timedelta

ORGANISER = "me@example.com"


def stamp(instant):
    return f"{instant.astimezone(UTC):%Y%m%dT%H%M%SZ}"


def meeting(summary, start, *lines, minutes=30, uid=None):
    """`lines` are further iCalendar properties, such as "RRULE:FREQ=DAILY"."""
    return [
        "BEGIN:VEVENT",
        f"UID:{uid or summary}",
        f"SUMMARY:{summary}",
        f"DTSTART:{stamp(start)}",
        f"DTEND:{stamp(start + timedelta(minutes=minutes))}",
        *lines,
        "END:VEVENT",
    ]


def calendar(*entries):
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//crosspoll//tests//EN"]
    return "\r\n".join(
        [*lines, *(line for entry in entries for line in entry), "END:VCALENDAR", ""]
    ).encode()


def just_ended(summary, guest, minutes_ago=1):
    """A meeting that the person made. `guest` is a name."""
    start = datetime.now(UTC) - timedelta(minutes=1 + minutes_ago)
    return meeting(summary, start, *own_with(guest), minutes=1)


def own_with(guest):
    address = f"{guest.split()[0].lower()}@example.com"
    return f"ORGANIZER:mailto:{ORGANISER}", f"ATTENDEE;CN={guest}:mailto:{address}"
