"""Whose question it is, by its words and by its meaning."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from crosspoll_events.embeddings import Embedding
from crosspoll_events.packs import GENERAL

NEAR = 0.45
"""The cosine to a pack's nearest example at which meaning alone decides."""
NEAR_WITH_A_KEYWORD = 0.3
LEAD = 0.05
"""How much nearer that example must be than any everyday question."""


def keywords_in(text: str, keywords: Iterable[str]) -> tuple[str, ...]:
    """Whole words, or their plurals. One written in capitals, such as SEC, must be so."""
    return tuple(keyword for keyword in keywords if _pattern(keyword).search(text))


@cache
def _pattern(keyword: str) -> re.Pattern[str]:
    words = r"[\s-]+".join(map(re.escape, re.split(r"[\s-]+", keyword.strip())))
    is_short_acronym = keyword.isupper() and len(keyword) <= 3
    return re.compile(rf"(?<!\w){words}(?:e?s)?(?!\w)", 0 if is_short_acronym else re.IGNORECASE)


def best_supported(signs: Mapping[str, Sequence[str]]) -> str | None:
    """The pack with the most signs; of equals, the first."""
    return max((pack for pack in signs if signs[pack]), key=lambda p: len(signs[p]), default=None)


def nearest(
    question: Embedding,
    examples: Mapping[str, Sequence[Embedding]],
    loose_keywords: Mapping[str, Sequence[str]],
) -> str | None:
    """A pack without examples is left to its keywords."""
    cosines = {
        pack: max((question.cosine(example) or 0 for example in own), default=0)
        for pack, own in examples.items()
    }
    everyday = cosines.pop(GENERAL, 0)
    near = [
        pack
        for pack, cosine in cosines.items()
        if cosine >= (NEAR_WITH_A_KEYWORD if loose_keywords.get(pack) else NEAR)
        and cosine >= everyday + LEAD
    ]
    return max(near, key=cosines.__getitem__, default=None)
