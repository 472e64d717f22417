"""Noun phrases: the runs of words that are left between filler and punctuation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from crosspoll_collector.conversation import words as english
from crosspoll_collector.conversation.sentences import REMEMBERED

MOST_WORDS = 4
LONGEST_WORD = 24
ANNOUNCED = 4
"""The weight of following "about" or "go over", which no other signs add up to."""

_TOKEN = re.compile(r"`[^`]*`|'s\b|#?\w+(?:(?:[-&./:]|'(?!s\b))\w+)*|\S")
_WORD = re.compile(r"#\d+|20\d\d|[^\W\d_][\w&./-]*")
_INFLECTED = re.compile(r"[a-z]{2,}(?:[^e]ed|[^pbi]ly)")


@dataclass(frozen=True)
class Phrase:
    words: tuple[str, ...]
    determined: bool
    """It follows "the", "a", "our" or the like."""
    named: bool
    """It has a capital that the start of a sentence does not explain."""
    weight: int
    """How sure it is to be what the sentence is about. At 0 it may be no noun at all."""

    @property
    def text(self) -> str:
        return " ".join(self.words)


def tokens(sentence: str) -> list[str]:
    return _TOKEN.findall(sentence)


@lru_cache(REMEMBERED)
def phrases(sentence: str) -> tuple[Phrase, ...]:
    written = tokens(sentence.lower() if sentence.isupper() else sentence)
    plain = [token.lower() for token in written]
    found = (_phrase(written, plain, start, end) for start, end in _runs(written, plain))
    return tuple(phrase for phrase in found if phrase)


def _runs(written: Sequence[str], plain: Sequence[str]) -> Iterator[tuple[int, int]]:
    start = 0
    for index, (before, token) in enumerate(pairwise(["", *written])):
        if _is_verb(before, token) or not _may_be_noun(token, plain[index]):
            if start < index and token != "'s":  # An owner is not what is spoken of.
                yield start, index
            start = index + 1
    if start < len(plain):
        yield start, len(plain)


def _is_verb(before: str, token: str) -> bool:
    """As in "to review", and "Sarah estimates"."""
    if token.endswith("s"):
        return token[:-1] in english.ALSO_VERBS and before.istitle() and before.isalpha()
    return token.lower() in english.ALSO_VERBS and before.lower() in english.BEFORE_A_VERB


def _may_be_noun(token: str, word: str) -> bool:
    return (
        word not in english.FILLER
        and 1 < len(word) <= LONGEST_WORD
        and bool(_WORD.fullmatch(word))
        and not _INFLECTED.fullmatch(token)
    )


def _phrase(written: Sequence[str], plain: Sequence[str], start: int, end: int) -> Phrase | None:
    if start == 0 and plain[0] in english.ALSO_VERBS and not "".join(written[1:2]).islower():
        start = 1  # An order, as in "Review Q3 budget".
    words = _up_to_last_noun(written[start:end])
    if len(words) > MOST_WORDS or all(map(_is_vague, words)) or plain[start] in english.PLACES:
        return None
    if start == 0 and words[0].istitle() and english.is_common(words[0]):
        words[0] = plain[0]

    lead, article = _lead_in(plain[max(0, start - 5) : start])
    is_subject = any(word.lower() in english.SUBJECTS for word in words)
    is_coded = any(word[1:] != word[1:].lower() or word[-1].isdigit() for word in words)
    is_compound = len(words) > 1 and (is_coded or article in english.DEFINITE or article == "'s")
    if _announces_subject(lead):
        weight = ANNOUNCED + 2 * is_subject + is_compound
    elif not is_subject and lead and lead[-1] in english.BEFORE_A_PLACE:
        weight = 0
    else:
        weight = 2 * is_subject + is_compound
    named = is_coded or any(word.lower() != word for word in (words if start else words[1:]))
    return Phrase(tuple(words), bool(article), named, weight)


def _up_to_last_noun(run: Sequence[str]) -> list[str]:
    """An unknown word after a known subject is most likely its verb."""
    words = list(run)
    if any(word.lower() in english.SUBJECTS for word in words):
        while words[-1].islower() and not english.is_common(words[-1]):
            words.pop()
    return words


def _lead_in(before: Sequence[str]) -> tuple[list[str], str]:
    """The words before a phrase's article and adjectives, and the article."""
    lead = list(before)
    while lead and _is_adjective(lead[-1]):
        lead.pop()
    article = lead.pop() if lead and (lead[-1] in english.DETERMINERS or _owns(lead)) else ""
    return lead, article


def _is_adjective(word: str) -> bool:
    is_participle = _INFLECTED.fullmatch(word) and word not in english.BEFORE_A_SUBJECT
    return word in english.ADJECTIVES or bool(is_participle)


def _is_vague(word: str) -> bool:
    return word.lower() in english.VAGUE or word.lstrip("#").isdigit()


def _owns(lead: Sequence[str]) -> bool:
    """In "it's" and "let's", the ending is no possessive."""
    return lead[-1] == "'s" and len(lead) > 1 and lead[-2] not in english.FILLER


def _announces_subject(lead: Sequence[str]) -> bool:
    earlier, last = ["", "", *(word for word in lead if word != ":")][-2:]
    if last == "at":
        return earlier in {"look", "looked", "looking"}
    if last in {"over", "through"}:
        return earlier in english.BEFORE_OVER
    return last in english.BEFORE_A_SUBJECT and earlier not in {"how", "what"}
