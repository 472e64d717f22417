"""Who is in a meeting, and whether a sentence speaks of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from crosspoll_collector.conversation import words as english
from crosspoll_collector.conversation.phrases import tokens
from crosspoll_events.agenda import CalendarEvent, Person
from crosspoll_events.preparation import CROWD

_NAME = r"[^\W\d_]+(?:['-][^\W\d_]{2,})*"
_ASIDE = re.compile(r"\(.*?\)|<.*?>|\[.*?\]| [|-] .*|\b(?:Dr|Mrs?|Ms|Prof|Jr|Sr|PhD|MD)\b\.?")
_ONE_TO_ONE = r"(?:1[:-]1|1.on.1|one.on.one|catch.?up|sync|check.?in)"
_COMPANY = re.compile(
    rf"(?:\bwith |\bw/ ?|^(?:call|meet|{_ONE_TO_ONE})\b(?! with| w/)\W+)(.+)"
    rf"|^(.+?)\W+{_ONE_TO_ONE}$",
    re.IGNORECASE,
)
_AND = re.compile(r" and |[,&/+]|<>")
_DONE_TO_PEOPLE = re.compile(
    "with|ask|asked|tell|told|call|called|email|emailed|ping|pinged|remind|met|meet|cc|thank"
)
_DONE_BY_PEOPLE = re.compile(
    "says|said|wants|wanted|asks|asked|needs|thinks|thought|sent|told|mentioned|wrote|suggested"
    "|called|emailed|agreed|replied|promised|prefers|shared"
)


@dataclass(frozen=True)
class Name:
    first: str
    rest: tuple[str, ...] = ()
    """In lower case."""
    email: str = ""
    guessed: bool = False
    """It was read from the address, so it may be no name at all."""

    @property
    def full(self) -> str:
        return " ".join((self.first, *map(str.title, self.rest)))

    def is_namesake_of(self, other: "Name") -> bool:
        same_first = self.first.lower() == other.first.lower()
        return same_first and bool(self.rest and other.rest) and not self._has(other.rest[-1])

    def signs(self, author: str, *, in_full: bool) -> bool:
        if self.email and self.email in author.lower().replace("<", " ").replace(">", " ").split():
            return True
        other = name_of(Person(name=author))
        if other is None or other.first.lower() != self.first.lower():
            return False
        return not self.is_namesake_of(other) and bool(other.rest or not in_full)

    def is_in(self, sentence: str, *, in_full: bool) -> bool:
        words = ["", "", *tokens(sentence), ""]
        return any(
            self._is_meant(words[index - 2 : index + 2], in_full)
            for index, word in enumerate(words)
            if word.lower() == self.first.lower()
        )

    def _is_meant(self, around: Sequence[str], in_full: bool) -> bool:
        earlier, before, word, after = around
        if len(after) > 1 and self._has(after):
            return True
        if in_full or (self.rest and _is_proper(after)) or (earlier and _is_proper(before)):
            return False
        if word.lower() not in english.NAMES_THAT_ARE_WORDS:
            return before.lower() not in {"the", "a"} and not (self.guessed and word.islower())
        owns = after == "'s" and word.lower() not in english.MONTHS
        acts = _DONE_TO_PEOPLE.fullmatch(before.lower()) or _DONE_BY_PEOPLE.fullmatch(after)
        return word.istitle() and bool(owns or acts)

    def _has(self, surname: str) -> bool:
        """Either side may give only an initial."""
        surname = surname.lower()
        return any(surname in {part, part[0]} or part == surname[0] for part in self.rest)


def names_in(meeting: CalendarEvent) -> list[Name]:
    """Nobody in a crowd: that meeting is not about what was last said to one of them."""
    if max(meeting.people_count, len(meeting.people)) > CROWD:
        return []
    if not meeting.people:
        return _names_in_title(meeting.summary)
    return [name for guest in meeting.people if not guest.declined and (name := name_of(guest))]


def name_of(person: Person) -> Name | None:
    given = _ASIDE.sub("", person.name).strip(" ,")
    guessed = not given or "@" in given
    if guessed:
        given = re.split("[@+]", person.email or given)[0]
    surname, _, forenames = given.rpartition(",")
    parts = re.findall(_NAME, f"{forenames} {surname}")
    if not parts or len(parts[0]) < 2 or any(p.lower() in english.NOT_PEOPLE for p in parts):
        return None
    first, *rest = parts
    if not _may_be_name(first) or "team" in map(str.lower, rest):
        return None
    first = first.title() if first.islower() or first.isupper() else first
    return Name(first, tuple(map(str.lower, rest)), person.email.lower(), guessed)


def _names_in_title(title: str) -> list[Name]:
    found = _COMPANY.search(title)
    names = []
    for part in _AND.split(found[1] or found[2]) if found else ():
        first, second, *_ = *tokens(_ASIDE.sub("", part)), "", ""
        if first[:1].isupper() and not first.isupper() and second != "'s":
            is_surname = _is_proper(second) or second.lower() == "team"
            names.append(name_of(Person(name=f"{first} {second}" if is_surname else first)))
    return [name for name in names if name]


def _may_be_name(word: str) -> bool:
    return word.lower() in english.NAMES_THAT_ARE_WORDS or not english.is_common(word)


def _is_proper(word: str) -> bool:
    shaped = word[:1].isupper() and word[-1].islower() and not word.startswith("I'")
    return shaped and not english.is_common(word)
