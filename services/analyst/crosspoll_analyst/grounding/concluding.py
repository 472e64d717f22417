"""The answer: what the evidence bears out, its citations, and what is in doubt."""

from collections.abc import Iterator, Sequence
from datetime import UTC, tzinfo
from statistics import fmean

from crosspoll_analyst.grounding.comparing import nearest
from crosspoll_analyst.grounding.confidence import Grounds, confidence, credibility, freshness
from crosspoll_analyst.grounding.drafts import Grounded, check_draft
from crosspoll_analyst.grounding.excerpts import excerpts, origin
from crosspoll_analyst.grounding.extracting import extract
from crosspoll_analyst.grounding.judges import Judge
from crosspoll_analyst.grounding.standing import citable, is_untrusted, voices
from crosspoll_analyst.grounding.words import overlap
from crosspoll_common.local_models import LocalModels
from crosspoll_events.answers import CitedAnswer, Contradiction, Statement
from crosspoll_events.cases import AnswerDrafted, CheckedClaim
from crosspoll_events.evidence import Evidence

NOTHING_FOUND = "No sources found that answer this."
WEAK_RELEVANCE = 0.3
WEAK_CREDIBILITY = 0.5
PINNED_RELEVANCE = 0.8


async def conclude(
    question: str,
    evidence: Sequence[Evidence],
    draft: AnswerDrafted | None,
    models: LocalModels,
    *,
    claims: Sequence[CheckedClaim] = (),
    brief: bool = False,
    zone: tzinfo = UTC,
) -> CitedAnswer:
    """`evidence` is what `select` chose, in the order that the draft and the claims count it."""
    judge = Judge(models)
    believed = citable(evidence)
    written, removed = await check_draft(draft.sentences if draft else (), believed, judge)
    said = written or await extract(question, believed, judge, brief=brief, zone=zone)
    # What a model wrote may draw on anything that it was shown, cited or not.
    shown_private = bool(draft and draft.sentences) and any(one.local_only for one in evidence)
    if not said:
        return CitedAnswer(
            summary=NOTHING_FOUND,
            confidence=0,
            method="none",
            uncertainty_factors=("Nothing that was searched bears on it.", *_outages(judge)),
            removed=tuple(removed),
            local_only=shown_private,
        )
    claims = [claim for claim in claims if _bears_on(claim, question, said)]
    contradictions = _contradictions(claims, evidence)
    cited = [one.excerpt.evidence for one in said]
    disputed = [evidence[n] for c in claims if c.contradicted_by for n in _parties(c)]
    grounds = Grounds(
        relevance=max(_relevance(one, brief) for one in cited),
        support=fmean(one.support for one in said),
        credibility=credibility(cited),
        corroborations=_corroborations(said, claims, evidence),
        contradictions=sum(contradictions.values()),
        freshness=freshness(cited),
        removed_share=len(removed) / (len(removed) + len(said)),
        unaided=judge.ranks_by_words or judge.cannot_infer,
    )
    sources = list(dict.fromkeys(one.excerpt.cited() for one in said))
    statements = [
        Statement(text=one.text, source=sources.index(one.excerpt.cited()) + 1, support=one.support)
        for one in said
    ]
    doubts = [*_how_written(draft, len(written), len(removed)), *_doubts(grounds, cited)]
    doubts += dict.fromkeys(_of_standing(cited, set_aside=evidence[len(believed) :]))
    return CitedAnswer(
        summary=" ".join(f"{one.text} [{one.source}]" for one in statements),
        confidence=confidence(grounds),
        uncertainty_factors=(*doubts, *_outages(judge)),
        sources=tuple(sources),
        method="model" if written else "extraction",
        model=draft.model if draft and written else "",
        statements=tuple(statements),
        removed=tuple(removed),
        contradictions=tuple(contradictions),
        local_only=shown_private or any(one.local_only for one in cited + disputed),
    )


def _relevance(source: Evidence, brief: bool) -> float:
    return max(source.relevance, PINNED_RELEVANCE if brief and source.pinned else 0)


def _parties(claim: CheckedClaim) -> tuple[int, ...]:
    return claim.evidence, *claim.contradicted_by


def _bears_on(claim: CheckedClaim, question: str, said: list[Grounded]) -> bool:
    return bool(overlap(question, claim.text)) or any(claim.text in s.excerpt.quote for s in said)


def _contradictions(
    claims: Sequence[CheckedClaim], evidence: Sequence[Evidence]
) -> dict[Contradiction, bool]:
    """Each with whether it counts, which it does not if either side is untrusted."""
    found: dict[frozenset[str], tuple[Contradiction, bool]] = {}
    for claim in claims:
        for other in claim.contradicted_by:
            first, second = (
                nearest(claim.text, excerpts(evidence[n], n)).cited()
                for n in (claim.evidence, other)
            )
            quotes = frozenset((first.quote, second.quote))
            counts = len(voices((claim.evidence, other), evidence)) == 2
            found.setdefault(quotes, (Contradiction(first=first, second=second), counts))
    return dict(found.values())


def _corroborations(
    said: list[Grounded], claims: Sequence[CheckedClaim], evidence: Sequence[Evidence]
) -> int:
    quoted = [
        claim
        for claim in claims
        if any(s.excerpt.place == claim.evidence and claim.text in s.excerpt.quote for s in said)
    ]
    return len(voices((other for claim in quoted for other in claim.supported_by), evidence))


def _how_written(draft: AnswerDrafted | None, kept: int, removed: int) -> Iterator[str]:
    extracted = "this answer is by extraction: sentences quoted from the sources."
    if not kept and removed:
        yield f"The sources bore out nothing that the model wrote, so {extracted}"
    elif not kept and draft and draft.model:
        yield f"The model found no answer in the sources, so {extracted}"
    elif not kept:
        yield f"No model wrote it, so {extracted}"
    elif removed:
        what = "1 sentence was" if removed == 1 else f"{removed} sentences were"
        yield f"{what} removed for want of support in the sources."


def _doubts(grounds: Grounds, cited: list[Evidence]) -> Iterator[str]:
    if grounds.contradictions:
        yield "The sources contradict each other."
    if grounds.relevance < WEAK_RELEVANCE:
        yield "The sources match the question only loosely, and may not answer it."
    if grounds.credibility < WEAK_CREDIBILITY:
        yield "The sources have low credibility."
    if not grounds.corroborations and len({origin(one) for one in cited}) == 1:
        yield "It rests on a single source."


def _of_standing(cited: Sequence[Evidence], set_aside: Sequence[Evidence]) -> Iterator[str]:
    for source in cited:
        if is_untrusted(source):
            yield f"It quotes {origin(source)}, which other sources have often refuted."
        if source.stale:
            yield f"“{source.title}” is stale, and may be out of date."
    for source in set_aside:
        yield f"{origin(source)} was passed over, because other sources have often refuted it."


def _outages(judge: Judge) -> Iterator[str]:
    if judge.ranks_by_words:
        yield "The ranking model was unavailable, so sources were matched by their words alone."
    if judge.cannot_infer:
        yield (
            "The entailment model was unavailable, so only word-for-word sentences were kept,"
            " and contradictions were not looked for."
        )
