"""Finds the messages that bear on a question, or on the people of a meeting."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from crosspoll_collector.conversation.echoes import is_our_own
from crosspoll_collector.conversation.names import Name, name_of
from crosspoll_collector.conversation.sentences import sentences
from crosspoll_collector.conversation.words import FILLER
from crosspoll_events.agenda import Person
from crosspoll_events.evidence import EvidenceWanted, Found
from crosspoll_events.observations import Message

MOST_FOUND = 50
MOST_PEOPLE = 32
LONGEST_QUERY = 2_000

# Chinese and Japanese put no space between words, so each pair of characters stands for one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TERM = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W_{_UNSPACED}]{{2,}})")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)$")


class Heard(NamedTuple):
    message: Message
    local_only: bool


def search(heard: Sequence[Heard], wanted: EvidenceWanted) -> Found:
    """Rare words count for most, and a person as much as the rarest. Of equals, the latest."""
    heard = [
        each
        for each in heard
        if not is_our_own(each.message.text)
        and not (wanted.as_of and each.message.time > wanted.as_of)
    ]
    asked, people = _terms(wanted.query[:LONGEST_QUERY]), _people(wanted.about)
    shared = [asked & _terms(f"{each.message.author} {each.message.text}") for each in heard]
    uses = Counter(term for terms in shared for term in terms)
    scored = []
    for each, terms in zip(heard, shared, strict=True):
        personal = any(_concerns(each.message, name) for name in people)
        weights = [math.log1p(len(heard) / uses[term]) for term in terms]
        if score := math.fsum(weights) + personal * math.log1p(len(heard)):
            scored.append((score, each.message.time, each, personal))
    scored.sort(key=lambda found: found[:2], reverse=True)
    best = scored[: min(max(wanted.limit, 0), MOST_FOUND)]
    return Found(
        evidence=tuple(
            each.message.as_evidence(local_only=each.local_only, pinned=personal)
            for _, _, each, personal in best
        )
    )


def _terms(text: str) -> set[str]:
    words = (pair or word for pair, word in _TERM.findall(text.casefold()))
    return {_ENDING.sub("", word) for word in words if word not in FILLER}


def _people(about: Sequence[str]) -> list[Name]:
    """An address such as sarah@ is read as a name only if no fuller one is given for it."""
    tags = [tag.removeprefix("person:") for tag in about if tag.startswith("person:")][:MOST_PEOPLE]
    named = [name for tag in tags if "@" not in tag and (name := name_of(Person(name=tag)))]
    people = list(named)
    for address in (tag for tag in tags if "@" in tag):
        guess = name_of(Person(email=address)) or Name(address)
        known = next((name for name in named if name.first == guess.first), guess)
        people.append(Name(known.first, known.rest, address, known.guessed))
    return people


def _concerns(message: Message, name: Name) -> bool:
    if message.role == "other" and name.signs(message.author, in_full=False):
        return True
    # An assistant that reads out the agenda names everybody.
    may_name = message.role != "assistant" and name.first.lower() in message.text.lower()
    return may_name and any(name.is_in(each, in_full=False) for each in sentences(message.text))
