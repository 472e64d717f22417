"""A proposal outlives the cases that it was drawn from, so it may keep nothing of them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crosspoll_analyst.grounding.figures import figures
from crosspoll_analyst.grounding.names import names
from crosspoll_analyst.grounding.words import SMALL_WORDS, words
from crosspoll_common.prose import sentences
from crosspoll_events.briefing import LINK
from crosspoll_events.prompts import LONGEST_GUIDANCE

SHORTEST_GUIDANCE = 40
RUN_OF_WORDS = 4

_ADDRESS_OR_MARKUP = re.compile(r"\w@\w|\w\w\.[a-z]{2,}\b|<[|/a-z]", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")


class Objection(NamedTuple):
    reason: str
    words: str = ""
    """Those that it is about. They are for the rewriter alone, and never logged."""


def objection_to(
    guidance: str, shown: Iterable[str], familiar: str, earlier: Iterable[str]
) -> Objection | None:
    """`shown` is from the cases. What is `familiar` was in the prompt already, so is not copied."""
    if not SHORTEST_GUIDANCE <= len(guidance) <= LONGEST_GUIDANCE:
        return Objection(f"it was not {SHORTEST_GUIDANCE} to {LONGEST_GUIDANCE:,} characters long")
    if LINK.search(guidance) or _ADDRESS_OR_MARKUP.search(guidance):
        return Objection("it held a link, an address or markup")
    if any(words(guidance) == words(each) for each in earlier):
        return Objection("it was the same as an earlier version")
    cases = "\n\n".join(shown)
    for what, copied in (
        ("a name", _names(guidance, cases) - set(words(familiar))),
        ("a figure", set(_figures(guidance, cases)) - set(_figures(familiar, cases))),
        ("a run of words", _runs(guidance) & _runs(cases) - _runs(familiar)),
    ):
        if copied:
            return Objection(f"it copied {what} from a case", "; ".join(sorted(copied)))
    return None


def _names(guidance: str, cases: str) -> set[str]:
    named = " ".join(name for sentence in sentences(cases) for name in names(sentence))
    # A capital that opens a sentence proves nothing, unless the word is never seen without one.
    capitalised = _spelled(guidance, small=False) & _spelled(cases, small=False)
    never_small = capitalised - _spelled(f"{guidance} {cases}", small=True)
    return (set(words(guidance)) & set(words(named)) | never_small) - SMALL_WORDS


def _spelled(text: str, *, small: bool) -> set[str]:
    return set(words(" ".join(w for w in _WORD.findall(text) if (w == w.lower()) == small)))


def _figures(text: str, cases: str) -> Iterator[str]:
    given, tokens = figures(cases), set(words(cases))
    yield from (each.text.lower() for each in figures(text) if each.is_among(given))
    yield from (word for word in words(text) if word in tokens and any(map(str.isdigit, word)))


def _runs(text: str) -> set[str]:
    each = words(text)
    runs = (each[at : at + RUN_OF_WORDS] for at in range(len(each) - RUN_OF_WORDS + 1))
    return {" ".join(run) for run in runs if not SMALL_WORDS.issuperset(run)}
