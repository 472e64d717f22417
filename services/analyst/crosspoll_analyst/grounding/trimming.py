"""Shortens a sentence that will not fit, without turning its meaning round."""

import re

from crosspoll_analyst.grounding.words import denies, terms

_QUALIFIES = re.compile(
    r"\b(?:if|unless|false\w*|myth|den(?:y|ies|ied)|rumou?r\w*|alleg\w+|claim\w*)\b", re.IGNORECASE
)
_CLAUSE_ENDS = (",", ";", ":", ")", "\u2014", "\u2013")


def trim(sentence: str, question: str, most: int) -> str:
    """At most `most` words in a row, around those of the question. An ellipsis marks each cut."""
    written = sentence.split()
    if len(written) <= most:
        return sentence
    asked = terms(question)
    hits = [asked & terms(word) for word in written]
    breaks = [n for n, word in enumerate(written, 1) if word.endswith(_CLAUSE_ENDS)]

    def window(start: int) -> tuple[int, int]:
        limit = start + most
        if limit >= len(written):
            return start, len(written)
        return start, max((n for n in breaks if limit - most // 4 <= n <= limit), default=limit)

    def worth(span: tuple[int, int]) -> tuple[int, int]:
        """The opening usually holds the subject, so it is worth one of the question's words."""
        start, end = span
        return len(set().union(*hits[start:end])) + (start == 0), -start

    starts = [0, *(n for n in breaks if _can_go(" ".join(written[:n])))]
    start, end = max(map(window, starts), key=worth)
    kept = " ".join(written[start:end])
    return ("…" if start else "") + (kept.rstrip(",;:") + "…" if end < len(written) else kept)


def _can_go(opening: str) -> bool:
    return not denies(opening) and not _QUALIFIES.search(opening)
