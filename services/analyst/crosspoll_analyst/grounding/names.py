"""The people, places and things that a sentence names."""

import re
from collections.abc import Iterator

from crosspoll_analyst.grounding.aliases import unaliased
from crosspoll_analyst.grounding.figures import CALENDAR_WORD
from crosspoll_analyst.grounding.words import SMALL_WORDS, words

_TOKEN = re.compile(r"[^\W_]+|[^\w\s]")
_JOINING = re.compile(r" (?:of|on|for|and)(?: the)? ")
_TITLES = ("mr", "mrs", "ms", "dr", "prof", "pm")
_OPENING_MARKS = "\"'\u201c\u2018[("


def names(sentence: str) -> list[str]:
    """Runs of capitalised words. The first word of a sentence proves nothing by its capital."""
    return [" ".join(run) for place, run in _runs(sentence) if place or _is_surely_a_name(run)]


def missing_names(claim: str, source: str, surroundings: str = "") -> list[str]:
    """Those that the source does not give. It may use part of one that is nearby in full."""
    given = _singulars(f"{source} {unaliased(source)}")
    nearby = f" {' '.join(words(surroundings))} "
    unbroken = _JOINING.sub(" ", source)
    initials = {"".join(word[0] for word in run).casefold() for _, run in _runs(unbroken)}

    def is_given(name: str) -> bool:
        parts = _singulars(name)
        in_full_nearby = f" {' '.join(words(name))} " in nearby
        is_shortened = in_full_nearby and not parts.isdisjoint(given)
        is_spelled_out = parts <= given or _singulars(unaliased(name)) <= given
        return is_spelled_out or name.casefold() in initials or is_shortened

    missing = []
    for place, run in _runs(claim):
        if place == 0 and not _replaces_a_name(claim, source):
            run = run if run[0][1:] != run[0][1:].lower() else run[1:]
        if not is_given(" ".join(run)):
            missing.append(" ".join(run))
    return missing


def _runs(sentence: str) -> Iterator[tuple[int, list[str]]]:
    run: list[str] = []
    for place, token in enumerate(
        [*_TOKEN.findall(_undotted(sentence).lstrip(_OPENING_MARKS)), "."]
    ):
        is_acronym = len(token) > 1 and token.isupper() and token not in ("AM", "PM")
        is_common = not is_acronym and (token.lower() in SMALL_WORDS or token.lower() in _TITLES)
        is_capitalised = token[0].isalpha() and token != token.lower()
        if is_capitalised and not is_common and not CALENDAR_WORD.fullmatch(token):
            run.append(token)
        elif run:
            yield place - len(run), run
            run = []


def _singulars(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words(_undotted(text))}


def _undotted(text: str) -> str:
    return re.sub(r"(?<=\b[A-Z])\.(?=[A-Z]\b)", "", text)


def _is_surely_a_name(run: list[str]) -> bool:
    return len(run) > 1 or run[0][1:] != run[0][1:].lower()


def _replaces_a_name(claim: str, source: str) -> bool:
    """`Bob approved it` does, of `Alice approved it`."""
    opening = claim.split()[1:2]
    if not opening or opening[0].lower() in ("of", "and", "in"):
        return False
    before = re.findall(rf"\b([A-Z]\w+)\s+{re.escape(opening[0])}(?!\w)", source)
    return any(word.lower() not in SMALL_WORDS for word in before)
