"""Where sources agree, and where they cannot both be right."""

from collections.abc import Sequence
from itertools import permutations

from crosspoll_analyst.grounding.excerpts import Excerpt, everything_in, origin
from crosspoll_analyst.grounding.figures import figures, missing_figures
from crosspoll_analyst.grounding.judges import Judge
from crosspoll_analyst.grounding.names import names
from crosspoll_analyst.grounding.support import CONTRADICTED, check_support
from crosspoll_analyst.grounding.words import overlap, terms
from crosspoll_common.local_models import LocalModels
from crosspoll_events.cases import CheckedClaim
from crosspoll_events.evidence import Evidence, Inference

CLAIMS_A_PASSAGE = 2
MOST_PAIRS = 12
LIKELY = 0.5
RELATED = 0.4
SAME_MATTER = 0.6
"""Shares of a sentence's terms. Small models call any two unrelated sentences a contradiction."""

Pair = tuple[Excerpt, Excerpt]


async def cross_check(
    question: str, evidence: Sequence[Evidence], models: LocalModels
) -> list[CheckedClaim]:
    """Each passage's key claims, and the passages of other sources that bear on them."""
    return await compare(question, evidence, Judge(models))


async def compare(question: str, evidence: Sequence[Evidence], judge: Judge) -> list[CheckedClaim]:
    statements = [e for e in everything_in(evidence) if not e.only_introduces]
    claims = [claim for n in range(len(evidence)) for claim in _key(question, statements, n)]
    pairs = [
        (claim, nearest(claim.text, others))
        for claim in claims
        for place, source in enumerate(evidence)
        if origin(source) != origin(claim.evidence)
        and (others := [one for one in statements if one.place == place])
    ]
    related = sorted((pair for pair in pairs if _likeness(*pair) >= RELATED), key=_priority)
    related = related[:MOST_PAIRS]
    findings = await check_support([(claim.text, other) for claim, other in related], judge)
    agreed = [p for p, found in zip(related, findings, strict=True) if found.verdict == "supported"]
    opposed = await _opposed([p for p in related if p not in agreed and _same_matter(*p)], judge)
    return [
        CheckedClaim(
            text=claim.quote,
            evidence=claim.place,
            supported_by=tuple(sorted(other.place for one, other in agreed if one is claim)),
            contradicted_by=tuple(sorted(other.place for one, other in opposed if one is claim)),
        )
        for claim in claims
    ]


def nearest(claim: str, among: Sequence[Excerpt]) -> Excerpt:
    return max(among, key=lambda one: (overlap(claim, one.text), overlap(one.text, claim)))


def _key(question: str, statements: list[Excerpt], place: int) -> list[Excerpt]:
    own = [one for one in statements if one.place == place]
    best = sorted(own, key=lambda one: -overlap(question, one.text))[:CLAIMS_A_PASSAGE]
    return best[:1] + [one for one in best[1:] if overlap(question, one.text)]


async def _opposed(pairs: list[Pair], judge: Judge) -> list[Pair]:
    """A true contradiction holds whichever is read first."""
    both_ways = [
        Inference(premise=one.text, hypothesis=other.text)
        for pair in pairs
        for one, other in permutations(pair)
    ]
    distinct = list(dict.fromkeys(both_ways))
    judged = dict(zip(distinct, await judge.entail(distinct) or (), strict=False))
    sure = [judged[one].contradicts if one in judged else 0 for one in both_ways]
    return [pair for n, pair in enumerate(pairs) if _is_sure(pair, *sure[2 * n : 2 * n + 2])]


def _is_sure(pair: Pair, *both_ways: float) -> bool:
    """Where each gives a figure that the other lacks, the model need be sure only one way."""
    figures_differ = all(missing_figures(a.text, b.text) for a, b in permutations(pair))
    least = LIKELY if figures_differ else CONTRADICTED
    return max(both_ways) >= CONTRADICTED and min(both_ways) >= least


def _priority(pair: Pair) -> float:
    return -_likeness(*pair) - pair[0].evidence.relevance * pair[1].evidence.relevance


def _likeness(one: Excerpt, other: Excerpt) -> float:
    first, second = _matter(one), _matter(other)
    return len(first & second) / max(min(len(first), len(second)), 1)


def _matter(excerpt: Excerpt) -> set[str]:
    return terms(excerpt.text) - terms(" ".join(f.text for f in figures(excerpt.text)))


def _same_matter(one: Excerpt, other: Excerpt) -> bool:
    """Not so if they speak of different things, or of different years."""
    if _likeness(one, other) < SAME_MATTER or not _matter(one) & _matter(other):
        return False
    if _has_own_subject(one, other) and _has_own_subject(other, one):
        return False
    differing = [missing_figures(a.text, b.text) for a, b in permutations((one, other))]
    return not all(len(found) > 1 and any(map(_is_year, found)) for found in differing)


def _has_own_subject(one: Excerpt, other: Excerpt) -> bool:
    opening = " ".join(one.text.split()[:3])
    terse = one.is_item or one.leans_back or one.columns
    subject = terms(one.heading or one.subject) if terse else terms(" ".join(names(f"- {opening}")))
    return not subject <= terms(other.in_context)


def _is_year(figure: str) -> bool:
    return len(figure) == 4 and figure.isdigit()
