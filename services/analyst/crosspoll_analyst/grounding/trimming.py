"""Shortens a sentence that will not fit, without turning its meaning round."""

import re

from crosspoll_analyst.grounding.words import denies, terms

FADING = 0.8
OPENING_WORTH = 0.1
"""As a share of the whole sentence's. The opening usually holds the subject."""
SLACK = 2
"""Words that are given up to end with a clause."""

_QUALIFIES = re.compile(
    r"\b(?:if|unless|false\w*|myth|den(?:y|ies|ied)|rumou?r\w*|alleg\w+|claim\w*)\b", re.IGNORECASE
)
_CLAUSE_ENDS = (",", ";", ":", ")", "\u2014", "\u2013")
_ASIDE = re.compile(r"(?<= )\((?:[^()\s]+ ){2,}[^()\s]+\)")


def trim(sentence: str, question: str, most: int) -> str:
    """At most `most` words, around those of the question. An ellipsis marks each cut."""
    asked = terms(question)
    sentence = _without_asides(sentence, asked, most)
    written = sentence.split()
    if len(written) <= most:
        return sentence
    nearness = _nearness(written, asked)
    breaks = [n for n, word in enumerate(written, 1) if word.endswith(_CLAUSE_ENDS)]

    def window(start: int) -> tuple[int, int]:
        limit = start + most
        if limit >= len(written):
            return start, len(written)
        return start, max((n for n in breaks if limit - SLACK <= n <= limit), default=limit)

    def worth(span: tuple[int, int]) -> float:
        start, end = span
        return sum(nearness[start:end]) + OPENING_WORTH * sum(nearness) * (start == 0)

    starts = [0, *(n for n in breaks if _can_go(" ".join(written[:n])))]
    start, end = max(map(window, starts), key=worth)
    kept = " ".join(written[start:end])
    return ("…" if start else "") + (kept.rstrip(",;:") + "…" if end < len(written) else kept)


def _nearness(written: list[str], asked: set[str]) -> list[float]:
    """An answer usually stands near the question's words."""
    hits = [asked & terms(word) for word in written]
    places = [[n for n, hit in enumerate(hits) if term in hit] for term in sorted(asked)]
    return [
        sum(FADING ** min(abs(n - at) for at in each) for each in places if each)
        for n in range(len(written))
    ]


def _without_asides(sentence: str, asked: set[str], most: int) -> str:
    """What is in brackets goes first, the longest first, unless it may be what was asked."""
    for aside in sorted(_ASIDE.findall(sentence), key=len, reverse=True):
        shorter = sentence.replace(aside, "(…)")
        is_spare = asked & terms(aside) <= terms(shorter) and _can_go(aside)
        if is_spare and len(sentence.split()) > most:
            sentence = shorter
    return sentence


def _can_go(part: str) -> bool:
    return not denies(part) and not _QUALIFIES.search(part)
