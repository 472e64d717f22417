"""A page in a few kilobytes of its own sentences, so that an answer can quote them as its."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from crosspoll_common.prose import Span, is_heading, sentence_spans
from crosspoll_learning_scheduler.ingestion.sketches import words_of

LEAST_BYTES, MOST_BYTES = 2_048, 4_000
LONGEST_STATEMENT = 700
"""In characters. Past it, a sentence stands alone even if it leans on the one before."""
BREAK = "\n\n"

_WIDEST_GAP = 8
_TITLE_WEIGHT = 2
_LEANS_BACK = re.compile(
    r"[\"“]?(?:He|She|It|They|His|Her|Its|Their|This|That|These|Those|Such|But|However|Yet|Instead"
    r"|Nevertheless|In fact|In reality|Not so|Neither|None of)\b"
)
_FINISHED = re.compile(r"[.!?…。！？।؟]\W{0,4}(?:\[\w{1,16}\])*$")  # noqa: RUF001


def is_short(text: str) -> bool:
    return len(text.encode()) <= MOST_BYTES


class Statements:
    """A page's sentences, each with those after it that refer back to it, or take it back."""

    def __init__(self, title: str, text: str) -> None:
        self._text, self._spans = text, _spans(text)
        self.texts = [text[start:end] for start, end in self._spans]
        self.ranked = list(_ranked(title, self.texts))
        """Their places, the most telling first."""

    def within(self, places: Iterable[int], size: int) -> list[int]:
        """As many of them as fit in that many bytes, in the order given."""
        taken = []
        for place in dict.fromkeys(places):
            cost = len(self.texts[place].encode()) + max(len(BREAK), len(self._gap(place).encode()))
            if cost <= size:
                taken.append(place)
                size -= cost
        return taken

    def summary(self, chosen: Sequence[int] = ()) -> str:
        """Of the chosen ones. If they come to too little, the most telling make up the rest."""
        if len((text := self._joined(self.within(chosen, MOST_BYTES))).encode()) >= LEAST_BYTES:
            return text
        return self._joined(self.within([*chosen, *self.ranked], MOST_BYTES))

    def _joined(self, places: list[int]) -> str:
        pieces = (
            (self._gap(place) if place - 1 in places else BREAK) + self.texts[place]
            for place in sorted(places)
        )
        return "".join(pieces).removeprefix(BREAK)

    def _gap(self, place: int) -> str:
        """What stands between it and the one before."""
        gap = self._text[self._spans[place - 1][1] : self._spans[place][0]]
        return gap if place and len(gap) <= _WIDEST_GAP else BREAK


def _spans(text: str) -> list[Span]:
    spans: list[Span] = []
    leads_on = False
    for start, end in sentence_spans(text):
        sentence = text[start:end]
        is_bound = leads_on or _LEANS_BACK.match(sentence)
        if spans and is_bound and end - spans[-1][0] <= LONGEST_STATEMENT:
            start = spans.pop()[0]
        spans.append((start, end))
        leads_on = is_heading(sentence) or sentence.endswith((":", "?"))
    return spans


def _ranked(title: str, statements: Sequence[str]) -> Iterator[int]:
    """Next is always the one that says most of what the page dwells on, and has not been said.

    A word weighs by how often the page uses it, less if it is everywhere, and half as much each
    time that it is taken. Early statements count for more, and menus and captions for less.
    """
    words = [sorted(set(words_of(each))) for each in statements]
    counts, titled = Counter(word for each in words for word in each), set(words_of(title))
    weights = {
        word: math.log1p(count) * math.log1p(len(words) / count) * _TITLE_WEIGHT ** (word in titled)
        for word, count in counts.items()
    }

    def worth(place: int) -> float:
        said = sum(weights[word] for word in words[place]) / (len(words[place]) + 8)
        form = 1 if _FINISHED.search(statements[place][-40:]) else 0.4
        return said * form * (1 + 3 / math.sqrt(1 + place))

    firsts = {text: place for place, text in reversed(list(enumerate(statements)))}
    waiting = sorted((-worth(place), place) for place in firsts.values())
    while waiting:
        # Worth only falls, so one that still leads when it is weighed again leads them all.
        place = heapq.heappop(waiting)[1]
        if waiting and (weighed := (-worth(place), place)) > waiting[0]:
            heapq.heappush(waiting, weighed)
            continue
        yield place
        for word in words[place]:
            weights[word] /= 2
