"""Noun phrases: the runs of words that are left between filler and punctuation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from crosspoll_collector.conversation import words as english
from crosspoll_collector.conversation.sentences import REMEMBERED

MOST_WORDS = 4
LONGEST_WORD = 24

_TOKEN = re.compile(r"`[^`]*`|'s\b|#?\w+(?:(?:[-&./:]|'(?!s\b))\w+)*|\S")
_WORD = re.compile(r"#\d+|[^\W\d_][\w&./-]*")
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
    for index, (token, word) in enumerate(zip(written, plain, strict=True)):
        before = plain[index - 1] if index else ""
        is_verb = word in english.ALSO_VERBS and before in english.BEFORE_A_VERB
        if is_verb or not _may_be_noun(token, word):
            if start < index:
                yield start, index
            start = index + 1
    if start < len(plain):
        yield start, len(plain)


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
    # What follows the last known noun is most likely a verb that is not known.
    heads = [i for i in range(start, end) if plain[i] in english.SUBJECTS]
    if heads:
        end = 1 + max(i for i in range(heads[-1], end) if english.is_common(plain[i]))
    if not 0 < end - start <= MOST_WORDS or all(w in english.VAGUE for w in plain[start:end]):
        return None

    words = list(written[start:end])
    if start == 0 and words[0].istitle() and english.is_common(words[0]):
        words[0] = plain[0]
    lead = list(plain[max(0, start - 5) : start])
    while lead and (lead[-1] in english.ADJECTIVES or _INFLECTED.fullmatch(lead[-1])):
        if lead[-1] in english.BEFORE_A_SUBJECT:
            break
        lead.pop()
    article = lead.pop() if lead and (lead[-1] in english.DETERMINERS or _owns(lead)) else ""
    named = any(word.lower() != word for word in words[start == 0 :])
    coded = any(word[1:] != word[1:].lower() or word[-1].isdigit() for word in words)
    compound = len(words) > 1 and (coded or article in english.DEFINITE or article == "'s")
    is_place = not heads and bool(lead) and lead[-1] in english.BEFORE_A_PLACE
    weight = 0 if is_place else 3 * _announces_subject(lead) + 2 * bool(heads) + compound
    return Phrase(tuple(words), bool(article), named or coded, weight)


def _owns(lead: Sequence[str]) -> bool:
    """In "it's" and "let's", the ending is no possessive."""
    return lead[-1] == "'s" and len(lead) > 1 and lead[-2] not in english.FILLER


def _announces_subject(lead: Sequence[str]) -> bool:
    earlier, last = ["", "", *(word for word in lead if word != ":")][-2:]
    if last in {"over", "through"}:
        return earlier in english.BEFORE_OVER
    return last in english.BEFORE_A_SUBJECT and earlier not in {"how", "what"}
