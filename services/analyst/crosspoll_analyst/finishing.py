"""Adds to a checked answer all else that the person should know of how it was reached."""

import re
from collections.abc import Iterator

from crosspoll_analyst import prompts
from crosspoll_analyst.case import Case
from crosspoll_analyst.styling import styled
from crosspoll_events.answers import CitedAnswer
from crosspoll_events.evidence import Evidence, FailedSource
from crosspoll_events.packs import Flag

FLAGGED_CONFIDENCE = 0.4
"""The most that an answer can have if it quotes a rumour, a scam or the like."""

UNCERTAIN_BELOW = 0.4

# Not "when will" or "who will": those ask for something that is settled, and was not found.
_LOOKS_AHEAD = re.compile(
    r"(?:^|\bhow )(?:will|would|might)\b|^(?:is|are)\b.*\b(?:likely|going) to\b", re.IGNORECASE
)
_FLAGGED_AS = {
    "rumour": "a rumour",
    "scam": "a likely scam",
    "manipulation": "possible manipulation",
    "regulated": "a regulated claim",
}


def weighed_evidence(case: Case) -> list[Evidence]:
    known = case.verifier.credibility if case.verifier else {}
    return [each.rated_by(known) for each in case.evidence]


def finished(case: Case, answer: CitedAnswer) -> CitedAnswer:
    flags = case.verifier.flags if case.verifier else ()
    quoted = [flag for flag in flags if _is_quoted(flag, answer)]
    failed = tuple({each.source: each for each in _failures(case)}.values())
    plan = case.planner.plan if case.planner else None
    summary, tastes = styled(case, answer)
    is_doubtful = any(flag.kind in _FLAGGED_AS for flag in quoted)
    is_uncertain = is_doubtful or answer.confidence < UNCERTAIN_BELOW or bool(answer.contradictions)
    factors = (
        *answer.uncertainty_factors,
        *(f"It quotes {_FLAGGED_AS.get(f.kind, 'a flagged claim')}: {f.reason}" for f in quoted),
        *(f"Could not use {each.source}: {each.problem}" for each in failed),
        *_left_out(case, answer),
    )
    return answer.model_copy(
        update={
            "summary": summary,
            "confidence": min(answer.confidence, FLAGGED_CONFIDENCE if is_doubtful else 1),
            "uncertainty_factors": tuple(dict.fromkeys(factors)),
            "simulation_recommended": case.route.task_family == "simulation"
            or bool(plan and plan.simulation_recommended)
            or (is_uncertain and _is_about_the_worlds_future(case, answer)),
            "flags": flags,
            "failed_sources": failed,
            "plan": plan,
            "notices": (
                *(taste.notice for taste in tastes),
                *(case.research.notices if case.research else ()),
                *prompts.notices(case.results),
            ),
            # Its plan, its flags and a local model's wording may draw on what it does not cite.
            "local_only": case.stays_local or any(each.local_only for each in case.evidence),
        }
    )


def _is_about_the_worlds_future(case: Case, answer: CitedAnswer) -> bool:
    is_public = any(source.kind in ("web", "news") for source in answer.sources)
    question = case.opened.inquiry.question
    return is_public and not case.opened.brief and bool(_LOOKS_AHEAD.search(question))


def _is_quoted(flag: Flag, answer: CitedAnswer) -> bool:
    return any(flag.claim in each.quote or each.quote in flag.claim for each in answer.sources)


def _failures(case: Case) -> Iterator[FailedSource]:
    for result in case.results:
        yield from result.failures
        if result.attempts and result.attempts[-1].outcome != "ok":
            for attempt in result.attempts:
                yield FailedSource(source=attempt.model, problem=attempt.detail)


def _left_out(case: Case, answer: CitedAnswer) -> Iterator[str]:
    opened, written = case.opened, case.synthesizer
    if as_of := opened.inquiry.as_of:
        yield f"Nothing from after {as_of.isoformat(' ', 'minutes')} was used."
    if undated := case.research and case.research.undated:
        yield f"Sources without a date were left out: {undated}."
    if answer.method == "none" and not (opened.outside or opened.brief or opened.inquiry.private):
        yield (
            "Only your documents, notes and conversations were searched. Add some with "
            "`crosspoll knowledge add`, or turn on a web search with the setting research.outside."
        )
    if answer.method == "none" and opened.brief:
        yield "A brief quotes what you have kept. Add notes with `crosspoll knowledge add`."
    is_withheld = case.stays_local or any(each.local_only for each in case.evidence)
    by_local_model = written and written.model and not written.attempts[-1].hosted
    if opened.chain and case.evidence and is_withheld and not by_local_model:
        yield "What is local-only was shown to no hosted model."
