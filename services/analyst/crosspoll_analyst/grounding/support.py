"""Whether a quote bears a sentence out: numbers and names exactly, the rest by inference."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from crosspoll_analyst.grounding.excerpts import Excerpt
from crosspoll_analyst.grounding.figures import missing_figures
from crosspoll_analyst.grounding.hedges import dropped_hedge
from crosspoll_analyst.grounding.judges import Judge
from crosspoll_analyst.grounding.names import missing_names
from crosspoll_analyst.grounding.words import overlap, plain
from crosspoll_events.answers import Support
from crosspoll_events.evidence import Entailment, Inference

ENTAILED = 0.5
LEAST_ODDS = 100
"""Of entailment to contradiction. A model that is torn between them has not understood."""
CONTRADICTED = 0.9


@dataclass(frozen=True)
class Finding:
    verdict: Support
    support: float = 0
    reason: str = ""


async def check_support(claims: Sequence[tuple[str, Excerpt]], judge: Judge) -> list[Finding]:
    """One for each sentence and the excerpt that it cites."""
    settled = [_by_rule(claim, excerpt) for claim, excerpt in claims]
    undecided = [pair for pair, finding in zip(claims, settled, strict=True) if not finding]
    inferences = [Inference(premise=premise(e, claim), hypothesis=claim) for claim, e in undecided]
    entailments = await judge.entail(inferences)
    if entailments is None:
        unchecked = Finding("unsupported", reason="It is reworded, and could not be checked.")
        return [finding or unchecked for finding in settled]
    inferred = map(_by_inference, inferences, entailments)
    return [finding or next(inferred) for finding in settled]


def premise(excerpt: Excerpt, claim: str) -> str:
    """The quote, with its title and heading only if the claim draws on them."""
    drawn_on = overlap(claim, excerpt.in_context) > overlap(claim, excerpt.text)
    return excerpt.in_context if drawn_on else excerpt.text


def _by_rule(claim: str, excerpt: Excerpt) -> Finding | None:
    if _bare(claim) == _bare(excerpt.text):
        return Finding("supported", 1)
    source = excerpt.evidence
    dated = f"{source.published_at:%Y-%m-%d}" if source.published_at else ""
    if absent := missing_figures(claim, f"{excerpt.in_context} ({dated})"):
        return Finding("unsupported", reason=f"Its quote does not give {_listed(absent)}.")
    if absent := missing_names(claim, f"{excerpt.in_context} {source.publisher}", source.text):
        return Finding("unsupported", reason=f"Its quote does not name {_listed(absent)}.")
    if hedge := dropped_hedge(claim, excerpt.text):
        return Finding("unsupported", reason=f'It states as fact what its quote hedges: "{hedge}".')
    return None


def _by_inference(inference: Inference, entailment: Entailment) -> Finding:
    if entailment.entails >= max(ENTAILED, LEAST_ODDS * entailment.contradicts):
        return Finding("supported", entailment.entails)
    if entailment.contradicts >= CONTRADICTED:
        return Finding("contradicted", reason="Its quote says otherwise.")
    return Finding("unsupported", reason="Its quote does not say this.")


def _bare(sentence: str) -> str:
    return re.sub("[\"'\u2018\u2019\u201c\u201d]", "", plain(sentence)).rstrip(".").casefold()


def _listed(items: list[str]) -> str:
    return " or ".join(f'"{item}"' for item in items[:4])
