"""An event as Google's API gives it, and as its iCalendar feed would have written it."""

import datetime
from typing import Self

from icalendar.parser import rfc_6868_escape
from pydantic import AwareDatetime, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from crosspoll_collector.connectors import api
from crosspoll_collector.readers.ical.blocks import Block

_MAX_TEXT = 100_000


class _Wire(api.Wire):
    model_config = ConfigDict(alias_generator=to_camel)


class Time(_Wire):
    date: datetime.date | None = None
    date_time: AwareDatetime | None = None
    time_zone: str = ""

    @model_validator(mode="after")
    def _is_given(self) -> Self:
        if not (self.date or self.date_time):
            raise ValueError("neither a date nor a time")
        return self

    @property
    def stamp(self) -> str:
        return api.timestamp(self.date_time) if self.date_time else str(self.date)


class Guest(_Wire):
    email: str = ""
    display_name: str = ""
    response_status: str = ""
    resource: bool = False
    is_calendar_owner: bool = Field(default=False, alias="self")


class _EntryPoint(_Wire):
    entry_point_type: str = ""
    uri: str = ""


class _Conference(_Wire):
    entry_points: tuple[_EntryPoint, ...] = ()


class Item(_Wire):
    id: str
    ical_uid: str = Field(default="", alias="iCalUID")
    recurring_event_id: str = ""
    original_start_time: Time | None = None
    start: Time
    end: Time
    status: str = ""
    event_type: str = ""
    transparency: str = ""
    visibility: str = ""
    sequence: int = 0
    summary: str = ""
    description: str = ""
    location: str = ""
    hangout_link: str = ""
    conference_data: _Conference = _Conference()
    organizer: Guest | None = None
    attendees: tuple[Guest, ...] = ()

    @property
    def uid(self) -> str:
        return self.ical_uid or f"{self.recurring_event_id or self.id}@google.com"

    @property
    def owner(self) -> frozenset[str]:
        """The address of the calendar that holds this copy."""
        people = (self.organizer, *self.attendees)
        return frozenset(p.email.lower() for p in people if p and p.is_calendar_owner and p.email)


def as_vevent(item: Item, *, details_hidden: bool) -> Block:
    hidden = details_hidden or item.visibility == "private"
    video = (e.uri for e in item.conference_data.entry_points if e.entry_point_type == "video")
    texts = {
        "DTSTART": [item.start.stamp],
        "DTEND": [item.end.stamp],
        "STATUS": [item.status],
        "TRANSP": [item.transparency],
        "SEQUENCE": [str(item.sequence)],
        "SUMMARY": [item.summary or ("Busy" if hidden else "")],
        "DESCRIPTION": [item.description],
        "LOCATION": [item.location],
        "CONFERENCE": [*video, item.hangout_link],
    }
    lines = {name: [_line(name, text) for text in values] for name, values in texts.items()}
    lines["ATTENDEE"] = [_guest("ATTENDEE", guest) for guest in item.attendees]
    lines["ORGANIZER"] = [_guest("ORGANIZER", item.organizer)] if item.organizer else []
    return Block("VEVENT", lines)


def _line(head: str, text: str) -> str:
    return head + ":" + text[:_MAX_TEXT].replace("\\", "\\\\")


def _guest(role: str, guest: Guest) -> str:
    parameters = {
        "CN": guest.display_name,
        "PARTSTAT": guest.response_status,
        "CUTYPE": "RESOURCE" if guest.resource else "INDIVIDUAL",
    }
    pairs = (f'{key}="{rfc_6868_escape(api.short_name(v))}"' for key, v in parameters.items())
    return _line(";".join((role, *pairs)), f"mailto:{guest.email}")
