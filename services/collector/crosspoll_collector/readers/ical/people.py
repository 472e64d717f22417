"""Who is invited, and what the person answered."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from crosspoll_collector.readers.ical.blocks import Block, Property
from crosspoll_collector.readers.text import NAME_LENGTH, one_line
from crosspoll_events.agenda import Person, Response

_ANSWERS: dict[str, Response] = {
    "DECLINED": "declined",
    "DELEGATED": "declined",
    "ACCEPTED": "accepted",
    "TENTATIVE": "tentative",
}
_EMAIL = re.compile(r"[^\s@:<>]+@[^\s@:<>]+")
# Google names a shared calendar as the organiser of what is created in it.
_NOT_A_PERSON = re.compile(r"@(\w+\.)*calendar\.google\.com$")


@dataclass(frozen=True)
class Party:
    others: tuple[Person, ...]
    """The organiser first, and the rest in an order that does not depend on the file's."""
    response: Response
    alone: bool
    """Nobody but its owner is involved, as far as the entry tells."""


def party_of(block: Block, me: frozenset[str]) -> Party:
    organiser = block.first("ORGANIZER")
    guests = list(block.all("ATTENDEE"))
    mine = [guest for guest in guests if me & _addresses(guest)]
    people = [_person(guest) for guest in guests if _is_other_person(guest, me)]
    # Sorted, so that of two lines for one guest the same one always wins.
    by_key = {_key(p): p for p in sorted(people, key=lambda p: (p.declined, p.name))}
    host = _person(organiser) if organiser and _is_other_person(organiser, me) else None
    if host:
        as_guest = by_key.pop(_key(host), host)
        host = as_guest.model_copy(update={"name": host.name or as_guest.name})
    others = ([host] if host else []) + [by_key[key] for key in sorted(by_key)]

    answers = {_ANSWERS.get(guest.params.get("PARTSTAT", "").upper()) for guest in mine}
    answer = next((answer for answer in _ANSWERS.values() if answer in answers), None)
    response: Response
    if answer == "declined":
        response = answer
    elif organiser and me & _addresses(organiser):
        response = "own"
    elif not others:
        response = "own" if not organiser or not mine else answer or "unanswered"
    else:
        response = (answer or "unanswered") if mine else "unknown"
    # An organiser who invites nobody is the calendar's owner, under an address that we lack.
    return Party(tuple(others), response, alone=not by_key and not (host and mine))


def is_email(text: str) -> bool:
    return len(text) <= 254 and bool(_EMAIL.fullmatch(text))


def _email(text: str) -> str:
    address = one_line(unquote(text[:1000]), 300).lower().removeprefix("mailto:").strip("<> ")
    return address if is_email(address) else ""


def _addresses(guest: Property) -> set[str]:
    return {_email(guest.value), _email(guest.params.get("EMAIL", ""))} - {""}


def _is_other_person(guest: Property, me: frozenset[str]) -> bool:
    addresses = _addresses(guest)
    return (
        bool(addresses or guest.params.get("CN"))
        and not me & addresses
        and guest.params.get("CUTYPE", "").upper() not in {"ROOM", "RESOURCE"}
        and not any(_NOT_A_PERSON.search(address) for address in addresses)
    )


def _person(guest: Property) -> Person:
    email = _email(guest.params.get("EMAIL", "")) or _email(guest.value)
    name = one_line(guest.params.get("CN", ""), NAME_LENGTH)
    return Person(
        name="" if name.lower() == email else name,
        email=email,
        declined=guest.params.get("PARTSTAT", "").upper() == "DECLINED",
    )


def _key(person: Person) -> str:
    return person.email or person.name
