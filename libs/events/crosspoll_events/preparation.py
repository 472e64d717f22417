"""What a card carries so that its answer can open a case, or keep a note."""

from collections.abc import Iterator, Sequence

from crosspoll_events.agenda import CalendarEvent, Person
from crosspoll_events.evidence import Evidence
from crosspoll_events.model import Model

CROWD = 8
"""A meeting with more people than this is not about any one of them."""


class Homework(Model):
    """Under `homework` in a `prepare` action's payload."""

    query: str = ""
    about: tuple[str, ...] = ()
    held: tuple[Evidence, ...] = ()
    public: bool = False
    """Its query is about the world, and quotes nothing of the person's."""


class NoteOffer(Model):
    """The payload of a card that offers to keep a note."""

    title: str
    about: tuple[str, ...] = ()


def company(meeting: CalendarEvent, own_addresses: Sequence[str]) -> list[Person]:
    """Whom it is with: nobody, in a crowd."""
    if max(meeting.people_count, len(meeting.people)) > CROWD:
        return []
    own = {address.lower() for address in own_addresses}
    return [each for each in meeting.people if not each.declined and each.email.lower() not in own]


def about(meeting: CalendarEvent, own_addresses: Sequence[str]) -> tuple[str, ...]:
    """The tags under which a note on it is kept, and looked up before the next."""
    people = (tag for person in company(meeting, own_addresses) for tag in _known_as(person))
    return f"series:{meeting.series_id}", *dict.fromkeys(f"person:{tag}" for tag in people)


def _known_as(person: Person) -> Iterator[str]:
    if person.email:
        yield person.email.lower()
    # Many people share a first name, so it stands for one only if nothing else does.
    words = person.name.lower().split()
    if len(words) > 1 or (words and not person.email):
        yield " ".join(words)
