"""Sets quoted sentences out so that they read as an answer."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, tzinfo
from itertools import chain

from crosspoll_analyst.grounding.drafts import Grounded
from crosspoll_analyst.grounding.excerpts import Excerpt
from crosspoll_analyst.grounding.figures import missing_figures
from crosspoll_analyst.grounding.trimming import trim
from crosspoll_analyst.grounding.words import denies, overlap, terms
from crosspoll_events.evidence import day_published

SHORTEST_TRIM = 12
TERSE = 10
"""Both in words."""
REPEATS = 0.8

_PRONOUN = re.compile(r"(?:He|She|They|It|His|Her|Their|Its|This|These|That|Those|Such)\b")


def summary_of(
    wanted: Sequence[Excerpt], question: str, most: int, *, dated: bool, zone: tzinfo = UTC
) -> list[Grounded]:
    """As many as fit in `most` words, of which each citation mark is one. Earlier ones win."""
    chosen: list[Grounded] = []
    for excerpt in wanted:
        if any(_repeats(excerpt, one.excerpt) for one in chosen):
            continue
        if _is_another_row(excerpt, wanted[0], question):
            continue
        whole = Grounded(excerpt.text, excerpt)
        excess = _length(_set_out([*chosen, whole], dated, zone)) - most
        if excess <= 0:
            chosen.append(whole)
        elif (room := len(whole.text.split()) - excess) >= SHORTEST_TRIM:
            chosen.append(Grounded(trim(whole.text, question, room), excerpt))
    return _set_out(chosen, dated, zone)


def _set_out(chosen: list[Grounded], dated: bool, zone: tzinfo) -> list[Grounded]:
    """Each passage's sentences together, with a run of items as one."""
    passages = dict.fromkeys(one.excerpt.place for one in chosen)
    ordered = (_in_order([o for o in chosen if o.excerpt.place == p], dated) for p in passages)
    said: list[Grounded] = []
    for one in chain.from_iterable(ordered):
        excerpt = one.excerpt
        last = said[-1].excerpt if said and said[-1].excerpt.place == excerpt.place else None
        if last and _is_next_item(last, excerpt):
            text = f"{said[-1].text.removesuffix('.')}; {one.text}"
            said[-1] = Grounded(text, replace(last, end=excerpt.end))
        else:
            is_adrift = said and _is_adrift(excerpt, after=said[-1].excerpt)
            text = "…" + one.text.removeprefix("…") if is_adrift else one.text
            said.append(Grounded(_label(excerpt, last, dated, zone) + text, excerpt))
    return said


def _in_order(chosen: list[Grounded], dated: bool) -> list[Grounded]:
    """As written, but from the best one on, unless that splits a list or misplaces a pronoun."""
    written = sorted(chosen, key=lambda one: one.excerpt.start)
    best = chosen[0].excerpt
    if dated or best.is_item or best.leans_back or written[0].excerpt.leans_back:
        return written
    at = written.index(chosen[0])
    return written[at:] + written[:at]


def _is_adrift(excerpt: Excerpt, after: Excerpt) -> bool:
    """Its "he" or "it" would be taken to mean something in a sentence that it never followed."""
    is_parted = excerpt.previous not in ("", after.text)
    return is_parted and excerpt.is_prose and bool(_PRONOUN.match(excerpt.text))


def _is_next_item(last: Excerpt, excerpt: Excerpt) -> bool:
    between = excerpt.evidence.text[last.end : excerpt.start]
    is_next = last.end <= excerpt.start and not any(map(str.isalpha, between))
    return last.is_item and excerpt.is_item and is_next


def _label(excerpt: Excerpt, last: Excerpt | None, dated: bool, zone: tzinfo) -> str:
    """A terse note means little without its heading, and an old one without its date."""
    source = excerpt.evidence
    if dated and source.is_own and source.published_at and not last:
        day = day_published(source.published_at, zone)
        return f"{day.day} {day:%b %Y}: "
    is_clear = excerpt.is_prose and (last or not excerpt.leans_back)
    is_jotting = source.is_own and len(excerpt.text.split()) <= TERSE and not is_clear
    is_terse = excerpt.is_item or is_jotting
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
