"""Which answers make a pair.

A pair belongs to its later answer, and nothing that comes after can change it. So batches that
share no answer share no pair.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, NamedTuple

from crosspoll_dpo_exporter.examples import Example
from crosspoll_events.envelope import derived_id

PAIRED_WITHIN = timedelta(days=30)
MOST_CANDIDATES = 200
SIMILAR_WORDS = 0.8
SIMILAR_MINUTES = 90

Kind = Literal["edit", "same_prompt", "similar_context"]

_WORD = re.compile(r"[^\W\d_]{2,}")
_TIME = re.compile(r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) (\d\d):(\d\d)")


@dataclass(frozen=True)
class Pair:
    kind: Kind
    chosen: Example
    """Its prompt is the pair's."""
    rejected: Example

    @property
    def id(self) -> str:
        return derived_id("pair", self.chosen.card_id, self.rejected.card_id)

    @property
    def texts(self) -> tuple[str, str]:
        return self.chosen.words, self.rejected.shown

    @property
    def later(self) -> Example:
        return max(self.chosen, self.rejected, key=lambda example: example.number)

    @property
    def cards(self) -> set[str]:
        return {self.chosen.card_id, self.rejected.card_id}


class _Situation(NamedTuple):
    minute_of_day: int
    words: frozenset[str]


def pairs_of(examples: Iterable[Example]) -> list[Pair]:
    """In the order of the answers."""
    pairs: dict[str, Pair] = {}
    recent: dict[Example, _Situation] = {}
    for new in examples:
        # A card that was wanted while held back, and then sent, is answered twice.
        recent = {
            old: situation
            for old, situation in list(recent.items())[-MOST_CANDIDATES:]
            if old.card_id != new.card_id and new.time - old.time <= PAIRED_WITHIN
        }
        situation = _situation_of(new)
        for pair in _within_its_prompt(new, recent) or _with_the_nearest(new, situation, recent):
            pairs.setdefault(pair.id, pair)
        recent[new] = situation
    return list(pairs.values())


def last_answers(examples: Iterable[Example]) -> list[Example]:
    return list({example.card_id: example for example in examples}.values())


def lone(examples: Iterable[Example], pairs: Sequence[Pair]) -> list[Example]:
    """A pair across contexts does not count, so that leaving those out loses no answer."""
    paired = {card for pair in pairs if pair.kind != "similar_context" for card in pair.cards}
    return [example for example in last_answers(examples) if example.card_id not in paired]


def _within_its_prompt(new: Example, earlier: Iterable[Example]) -> list[Pair]:
    edit = [Pair("edit", new, new)] if new.edit else []
    siblings = (old for old in earlier if old.prompt.key == new.prompt.key)
    return edit + [_pair("same_prompt", new, old) for old in siblings if _disagree(new, old)]


def _with_the_nearest(
    new: Example, situation: _Situation, earlier: dict[Example, _Situation]
) -> list[Pair]:
    alike = [
        (likeness, old.number, old)
        for old, then in earlier.items()
        if _disagree(new, old) and not old.edit
        if (likeness := _likeness(situation, then)) >= SIMILAR_WORDS
    ]
    return [_pair("similar_context", new, max(alike)[-1])] if alike else []


def _disagree(one: Example, other: Example) -> bool:
    return one.wanted != other.wanted and one.words.casefold() != other.words.casefold()


def _pair(kind: Kind, one: Example, other: Example) -> Pair:
    return Pair(kind, one, other) if one.wanted else Pair(kind, other, one)


def _likeness(one: _Situation, other: _Situation) -> float:
    apart = abs(one.minute_of_day - other.minute_of_day)
    if min(apart, 24 * 60 - apart) > SIMILAR_MINUTES:
        return 0
    either = one.words | other.words
    return len(one.words & other.words) / len(either) if either else 1


def _situation_of(example: Example) -> _Situation:
    context = json.loads(example.prompt.context).get("context", {})
    now = _TIME.search(context.get("now", ""))
    text = _TIME.sub("", " ".join(_texts_in(context)))
    return _Situation(
        int(now[1]) * 60 + int(now[2]) if now else 0, frozenset(_WORD.findall(text.casefold()))
    )


def _texts_in(value: object) -> Iterator[str]:
    """Without the keys, which all contexts share."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
