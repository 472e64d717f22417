"""Finds what a model says it quoted, in the source's own characters."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from crosspoll_analyst.grounding.excerpts import Excerpt, excerpts
from crosspoll_events.evidence import Evidence

LONGEST_QUOTE = 1500
"""In characters, with whatever an ellipsis left out."""

_ELLIPSIS = re.compile(r"\.\s?\.\s?\.|…")
_TOKEN = re.compile(r"(?:[^\W_\u3040-\u30ff\u3400-\u9fff][\u0300-\u036f]*)+|[\u3040-\u9fff]")


def locate(quote: str, evidence: Sequence[Evidence], cited: int) -> Excerpt | None:
    """The whole sentences that hold it, so that no fragment can leave a "not" behind.

    Its words must all be there, in order. It is looked for in the cited source, then the others.
    """
    pieces = [piece for part in _ELLIPSIS.split(quote) if (piece := _folded(_TOKEN.findall(part)))]
    if not pieces or len(quote) > LONGEST_QUOTE:
        return None
    for place in sorted(range(len(evidence)), key=lambda place: place != cited):
        if span := _find(pieces, evidence[place].text):
            start, end = span
            held = [e for e in excerpts(evidence[place], place) if e.start < end and start < e.end]
            if held and held[-1].end - held[0].start <= LONGEST_QUOTE:
                return replace(held[0], end=held[-1].end)
    return None


def _find(pieces: list[list[str]], text: str) -> tuple[int, int] | None:
    tokens = list(_TOKEN.finditer(text))
    written = _folded([token[0] for token in tokens])
    first, position = None, 0
    for piece in pieces:
        places = range(position, len(written))
        found = next((n for n in places if written[n : n + len(piece)] == piece), None)
        if found is None:
            return None
        first, position = found if first is None else first, found + len(piece)
    return tokens[first or 0].start(), tokens[position - 1].end()


def _folded(tokens: list[str]) -> list[str]:
    return [unicodedata.normalize("NFKC", token).casefold() for token in tokens]
