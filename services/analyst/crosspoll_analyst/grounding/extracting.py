"""An answer in the sources' own words: which sentences, and how many."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, tzinfo

from crosspoll_analyst.grounding.drafts import Grounded
from crosspoll_analyst.grounding.excerpts import JOTTING, Excerpt, everything_in
from crosspoll_analyst.grounding.injections import addresses_a_model
from crosspoll_analyst.grounding.judges import Judge
from crosspoll_analyst.grounding.names import missing_names
from crosspoll_analyst.grounding.selecting import LEAST_RELEVANCE, coverage
from crosspoll_analyst.grounding.summaries import summary_of
from crosspoll_analyst.grounding.words import overlap
from crosspoll_events.evidence import Evidence

ANSWER_WORDS = 60
BRIEF_WORDS = 120
MOST_RANKED = 24
PASSAGE_WEIGHT = 1.0
STANDING_WEIGHT = 7.0
COVERAGE_WEIGHT = 8.0
NAMING_BONUS = 4.0
LEANING_COST = 2.0
LENGTH_COST = 2.0
MARGIN = 6.0
PROSE_MARGIN = 12.0
"""All in the reranker's log-odds. A sentence that ranks further below the best is padding."""
LIKENESS_MARGIN = 0.08
"""The same, as a cosine."""

_WANTS_A_NAME = re.compile(r"(?:^Who|\bwho)(?:m|se)?\b|^[Ww]here\b")


async def extract(
    question: str, evidence: Sequence[Evidence], judge: Judge, *, brief: bool, zone: tzinfo = UTC
) -> list[Grounded]:
    quotable = [e for e in everything_in(evidence) if not addresses_a_model(e.quote)]
    pinned = sorted((e for e in quotable if brief and e.evidence.pinned), key=_newest_note_first)
    others = [
        excerpt
        for excerpt in quotable
        if not (brief and excerpt.evidence.pinned) and (brief or not excerpt.only_introduces)
    ]
    best = await _best(question, others, judge)
    wanted = pinned + _with_antecedent(best, quotable)
    if best and not brief:
        wanted += _neighbours(best[0], others)
    most = BRIEF_WORDS if brief else ANSWER_WORDS
    return summary_of(wanted, question, most, dated=brief, zone=zone)


async def _best(question: str, found: list[Excerpt], judge: Judge) -> list[Excerpt]:
    def promise(excerpt: Excerpt) -> float:
        source = excerpt.evidence
        return source.pinned + _log_odds(source.relevance) / 8 + overlap(question, excerpt.text)

    likely = sorted(found, key=promise, reverse=True)[:MOST_RANKED]
    texts = [excerpt.in_context for excerpt in likely]
    ranks = await judge.rank(question, texts)
    is_guessing = max([*ranks, *(e.evidence.relevance for e in likely), 0]) < LEAST_RELEVANCE
    if is_guessing and any(likeness := await judge.resemble(question, texts)):
        return _leading(list(zip(likeness, likely, strict=True)), LIKENESS_MARGIN)
    shares = coverage(question, [_wording(one, among=found) for one in likely])
    scored = [
        (_log_odds(rank) + _fit(question, excerpt, share) + _lead_of(excerpt.evidence), excerpt)
        for rank, share, excerpt in zip(ranks, shares, likely, strict=True)
        if rank or excerpt.evidence.pinned
    ]
    close, further = _leading(scored, MARGIN), _leading(scored, PROSE_MARGIN)
    return [one for one in further if one in close or (close[0].is_prose and one.is_prose)]


def _wording(excerpt: Excerpt, among: list[Excerpt]) -> str:
    """An item has the words of its whole list, so that a word of the question cannot split it."""
    section = _section(excerpt, among) if excerpt.is_item else []
    return " ".join([excerpt.heading, excerpt.text, *(one.text for one in section if one.is_item)])


def _section(excerpt: Excerpt, among: list[Excerpt]) -> list[Excerpt]:
    return [one for one in among if (one.place, one.heading) == (excerpt.place, excerpt.heading)]


def _fit(question: str, excerpt: Excerpt, share: float) -> float:
    """The reranker judges the subject, and credits a sentence with the one that it leans on."""
    known = f"{question} {excerpt.subject}"
    names_another = bool(_WANTS_A_NAME.search(question) and missing_names(excerpt.text, known))
    leans = excerpt.leans_back and not excerpt.is_item and not excerpt.previous.endswith("?")
    length = math.log(max(len(excerpt.text.split()) / JOTTING, 1))
    gains = COVERAGE_WEIGHT * share + NAMING_BONUS * names_another
    return gains - LEANING_COST * leans - LENGTH_COST * length


def _lead_of(passage: Evidence) -> float:
    standing = STANDING_WEIGHT * math.log(passage.standing)
    return PASSAGE_WEIGHT * _log_odds(passage.relevance) + standing


def _leading(scored: list[tuple[float, Excerpt]], margin: float) -> list[Excerpt]:
    scored = sorted(scored, key=lambda pair: -pair[0])
    return [excerpt for score, excerpt in scored if score >= scored[0][0] - margin]


def _with_antecedent(best: list[Excerpt], among: list[Excerpt]) -> list[Excerpt]:
    """After the best sentence, the one that says who its "he" or "it" is."""
    if not best or not best[0].leans_back or best[0].is_item:
        return best
    earlier = [one for one in among if one.place == best[0].place and one.end <= best[0].start]
    return best[:1] + [one for one in earlier[-1:] if one.text == best[0].previous] + best[1:]


def _neighbours(best: Excerpt, among: list[Excerpt]) -> list[Excerpt]:
    """In running prose, an answer often spills into the sentence before or after."""
    section = _section(best, among)
    at = section.index(best)
    beside = section[max(at - 1, 0) : at] + section[at + 1 : at + 2]
    return [one for one in beside if best.is_prose and one.is_prose]


def _newest_note_first(excerpt: Excerpt) -> tuple[bool, float]:
    source = excerpt.evidence
    return source.kind != "note", -source.known_by.timestamp() if source.known_by else 0


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-5), 1 - 1e-5)
    return math.log(bounded / (1 - bounded))
