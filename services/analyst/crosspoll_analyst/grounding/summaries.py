"""Sets quoted sentences out so that they read as an answer."""

from collections.abc import Sequence
from dataclasses import replace

from crosspoll_analyst.grounding.drafts import Grounded
from crosspoll_analyst.grounding.excerpts import Excerpt
from crosspoll_analyst.grounding.figures import missing_figures
from crosspoll_analyst.grounding.trimming import trim
from crosspoll_analyst.grounding.words import denies, overlap, terms

SHORTEST_TRIM = 18
TERSE = 10
"""Both in words."""
REPEATS = 0.8


def summary_of(
    wanted: Sequence[Excerpt], question: str, most: int, *, dated: bool
) -> list[Grounded]:
    """As many as fit in `most` words, of which each citation mark is one. Earlier ones win."""
    chosen: list[Grounded] = []
    for excerpt in wanted:
        if any(_repeats(excerpt, one.excerpt) for one in chosen):
            continue
        if _is_another_row(excerpt, wanted[0], question):
            continue
        whole = Grounded(excerpt.text, excerpt)
        excess = _length(_set_out([*chosen, whole], dated)) - most
        if excess <= 0:
            chosen.append(whole)
        elif (room := len(whole.text.split()) - excess) >= SHORTEST_TRIM:
            chosen.append(Grounded(trim(whole.text, question, room), excerpt))
    return _set_out(chosen, dated)


def _set_out(chosen: list[Grounded], dated: bool) -> list[Grounded]:
    """Each passage's sentences together and in their order, with a run of items as one."""
    passages = list(dict.fromkeys(one.excerpt.place for one in chosen))
    said: list[Grounded] = []
    for one in sorted(chosen, key=lambda o: (passages.index(o.excerpt.place), o.excerpt.start)):
        excerpt = one.excerpt
        last = said[-1].excerpt if said and said[-1].excerpt.place == excerpt.place else None
        if last and _is_next_item(last, excerpt):
            text = f"{said[-1].text.removesuffix('.')}; {one.text}"
            said[-1] = Grounded(text, replace(last, end=excerpt.end))
        else:
            said.append(Grounded(_label(excerpt, last, dated) + one.text, excerpt))
    return said


def _is_next_item(last: Excerpt, excerpt: Excerpt) -> bool:
    between = excerpt.evidence.text[last.end : excerpt.start]
    return last.is_item and excerpt.is_item and not any(map(str.isalpha, between))


def _label(excerpt: Excerpt, last: Excerpt | None, dated: bool) -> str:
    """A terse note means little without its heading, and an old one without its date."""
    source = excerpt.evidence
    if dated and source.is_own and source.published_at and not last:
        return f"{source.published_at.day} {source.published_at:%b %Y}: "
    is_terse = excerpt.is_item or (source.is_own and len(excerpt.text.split()) <= TERSE)
    is_new = not last or last.heading != excerpt.heading
    adds = not terms(excerpt.heading) <= terms(excerpt.text)
    is_short = len(excerpt.heading.split()) <= TERSE
    return f"{excerpt.heading}: " if is_terse and is_new and adds and is_short else ""


def _repeats(excerpt: Excerpt, other: Excerpt) -> bool:
    one, two = excerpt.text, other.text
    is_alike = one == two or (overlap(one, two) >= REPEATS and denies(one) == denies(two))
    return is_alike and excerpt.heading == other.heading and not missing_figures(one, two)


def _is_another_row(excerpt: Excerpt, best: Excerpt, question: str) -> bool:
    """A table's rows all rank alike, for they differ only in what picks one out."""
    return bool(excerpt.columns) and overlap(question, excerpt.text) < overlap(question, best.text)


def _length(said: list[Grounded]) -> int:
    return sum(len(one.text.split()) + 1 for one in said)
