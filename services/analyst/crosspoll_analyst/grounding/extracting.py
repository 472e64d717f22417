"""An answer in the sources' own words."""

import math
from collections.abc import Sequence

from crosspoll_analyst.grounding.drafts import Grounded
from crosspoll_analyst.grounding.excerpts import Excerpt, everything_in
from crosspoll_analyst.grounding.injections import addresses_a_model
from crosspoll_analyst.grounding.judges import Judge
from crosspoll_analyst.grounding.trimming import trim
from crosspoll_analyst.grounding.words import overlap, terms
from crosspoll_events.evidence import Evidence

ANSWER_WORDS = 60
BRIEF_WORDS = 120
"""Each citation mark counts as a word."""
MOST_RANKED = 24
PASSAGE_WEIGHT = 0.5
MARGIN = 4.0
"""In log-odds. A sentence that ranks further below the best is padding."""
SHORTEST_TRIM = 18
REPEATS = 0.8


async def extract(
    question: str, evidence: Sequence[Evidence], judge: Judge, *, brief: bool
) -> list[Grounded]:
    quotable = [e for e in everything_in(evidence) if not addresses_a_model(e.quote)]
    pinned = [e for e in quotable if e.evidence.pinned] if brief else []
    pinned.sort(key=_newest_first)
    others = [e for e in quotable if e not in pinned and (brief or not e.text.endswith("?"))]
    best = await _best(question, others, judge)
    chosen = _fill(question, pinned + best, BRIEF_WORDS if brief else ANSWER_WORDS, dated=brief)
    passages = list(dict.fromkeys(one.excerpt.place for one in chosen))
    return sorted(chosen, key=lambda one: (passages.index(one.excerpt.place), one.excerpt.start))


async def _best(question: str, found: list[Excerpt], judge: Judge) -> list[Excerpt]:
    def promise(excerpt: Excerpt) -> float:
        source = excerpt.evidence
        return source.pinned + _log_odds(source.relevance) / 8 + overlap(question, excerpt.text)

    likely = sorted(found, key=promise, reverse=True)[:MOST_RANKED]
    ranks = await judge.rank(question, [excerpt.in_context for excerpt in likely])
    scored = [
        (_log_odds(rank) + PASSAGE_WEIGHT * _log_odds(excerpt.evidence.relevance), excerpt)
        for rank, excerpt in zip(ranks, likely, strict=True)
        if rank or excerpt.evidence.pinned
    ]
    scored.sort(key=lambda pair: -pair[0])
    return [excerpt for score, excerpt in scored if score >= scored[0][0] - MARGIN]


def _fill(question: str, wanted: list[Excerpt], room: int, *, dated: bool) -> list[Grounded]:
    chosen: list[Grounded] = []
    for excerpt in wanted:
        if any(_repeats(excerpt, one.excerpt) for one in chosen):
            continue
        said = [one.excerpt for one in chosen if one.excerpt.place == excerpt.place]
        label = _label(excerpt, said, dated=dated)
        space = room - len(label.split()) - 1
        if len(excerpt.text.split()) > space and space < SHORTEST_TRIM:
            continue
        if not (text := trim(excerpt.text, question, space)):
            continue
        chosen.append(Grounded(label + text, excerpt))
        room = space - len(text.split())
    return chosen


def _label(excerpt: Excerpt, said: list[Excerpt], *, dated: bool) -> str:
    """A terse note means little without its heading, and an old one without its date."""
    source = excerpt.evidence
    if dated and source.is_own and source.published_at and not said:
        return f"{source.published_at.day} {source.published_at:%b %Y}: "
    is_terse = excerpt.is_item or (source.is_own and excerpt.leans_back)
    is_new = all(other.heading != excerpt.heading for other in said)
    heading = excerpt.heading or (source.title if source.kind == "document" else "")
    is_needed = is_terse and is_new and not terms(heading) <= terms(excerpt.text)
    return f"{heading}: " if is_needed and len(heading.split()) <= 10 else ""


def _repeats(excerpt: Excerpt, other: Excerpt) -> bool:
    return overlap(excerpt.text, other.text) >= REPEATS and excerpt.heading == other.heading


def _newest_first(excerpt: Excerpt) -> tuple[bool, float]:
    source = excerpt.evidence
    return source.kind != "note", -source.known_by.timestamp() if source.known_by else 0


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-5), 1 - 1e-5)
    return math.log(bounded / (1 - bounded))
