"""What a correction shows, as far as that can be measured without a model."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from crosspoll_events.preferences import Trait
from crosspoll_events.style import EMOJI, as_letter, layout_of

SHORTER = 0.8
SHORTER_IN_A_NEW_LAYOUT = 0.6  # A change of layout alone adds or saves some words.
FEWEST_WORDS_OF_DIFFERENCE = 3
WORDS_COMPARED = 1_000
MOST_REPETITION = 10
MOST_SWAPS = 8
LONGEST_TERM = 3

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\w+(?:['\u2019-]\w+)*")
_SMALL_WORDS = re.compile(
    "an?|the|my|y?our|their|his|her|its?|this|that|these|those|to|of|for|with|and|or"
    "|is|are|was|were|be|i|we|you|they|he|she"
)
# To swap one of these is to correct a fact.
_FACTUAL = re.compile(
    r".*\d.*|(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|tonight|morning"
    r"|afternoon|evening|(?:second|minute|hour|day|week|month|year)s?|am|pm|january|february"
    r"|march|april|may|june|july|august|september|october|november|december"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|hundred|thousand|million|billion"
    r"|no|not|never|\w+n['\u2019]t|before|after|next|last|more|less|earl(?:y|ier)|later?"
    r"|(?:over)?due|cancell?ed|moved|added|removed|accepted|declined|done|failed"
)


class Sign(NamedTuple):
    trait: Trait
    value: str
    term: str = ""
    """That which was replaced."""
    sample: str = ""
    """The length, the greeting or the sign-off that the person chose this time."""


def signs_in(original: str, edited: str) -> Iterator[Sign]:
    before, after = as_letter(original.strip()), as_letter(edited.strip())
    old, new = _WORD.findall(before.body), _WORD.findall(after.body)
    if not new:  # To delete it all says nothing of how it should have been.
        return
    relaid = layout_of(before.body) != layout_of(after.body)
    if relaid:
        yield Sign("layout", layout_of(after.body))
    fewer, more = sorted((len(old), len(new)))
    share = SHORTER_IN_A_NEW_LAYOUT if relaid else SHORTER
    if more - fewer >= FEWEST_WORDS_OF_DIFFERENCE and fewer <= share * more:
        yield Sign("length", "shorter" if len(new) == fewer else "longer", sample=str(len(new)))
    if bool(EMOJI.search(original)) != (has_emoji := bool(EMOJI.search(edited))):
        yield Sign("emoji", "some" if has_emoji else "none")
    yield from _courtesy("greeting", before.greeting, after.greeting)
    yield from _courtesy("sign_off", before.sign_off, after.sign_off)
    for term, replacement in _swaps(old[:WORDS_COMPARED], new[:WORDS_COMPARED]).items():
        if not uses(term, edited):
            yield Sign("term", _as_name(replacement, after.body) or replacement, term)


def uses(term: str, text: str) -> bool:
    return f" {term} " in f" {' '.join(_WORD.findall(text.lower()))} "


def _as_name(term: str, text: str) -> str:
    """With its capital, if it has one in the middle of a sentence."""
    name = term.capitalize()
    is_name = term.islower() and re.search(rf"[\w,] {re.escape(name)}(?!\w)", text)
    return name if is_name else ""


def _courtesy(trait: Trait, old: str, new: str) -> Iterator[Sign]:
    if old.lower() != new.lower():
        yield Sign(trait, "some" if new else "none", sample=new.capitalize())


def _swaps(old: list[str], new: list[str]) -> dict[str, str]:
    if len(set(old)) * MOST_REPETITION < len(old):  # It is no prose, and would be slow to compare.
        return {}
    matcher = SequenceMatcher(None, [w.lower() for w in old], [w.lower() for w in new])
    swaps = {}
    for how, start, end, new_start, new_end in matcher.get_opcodes():
        was, now = _core(old[start:end]), _core(new[new_start:new_end])
        if how == "replace" and _is_a_term(was) and _is_a_term(now):
            term, replacement = " ".join(was), " ".join(now)
            # If both have a capital, it is most often that of a sentence.
            both_capital = term[0].isupper() and replacement == replacement.capitalize()
            swaps[term.lower()] = replacement.lower() if both_capital else replacement
    is_a_rewrite = len(swaps) > MOST_SWAPS or matcher.ratio() < 0.3
    return {} if is_a_rewrite else swaps


def _core(words: list[str]) -> list[str]:
    kept = [at for at, word in enumerate(words) if not _SMALL_WORDS.fullmatch(word.lower())]
    return words[kept[0] : kept[-1] + 1] if kept else []


def _is_a_term(words: list[str]) -> bool:
    return 0 < len(words) <= LONGEST_TERM and not any(
        len(word) > 40 or _FACTUAL.fullmatch(word.lower()) for word in words
    )
