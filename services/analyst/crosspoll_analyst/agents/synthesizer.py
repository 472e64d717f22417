"""Has a model write the answer, and then believes none of it until it is checked."""

from functools import partial
from zoneinfo import ZoneInfo

from crosspoll_analyst import drafting, grounding
from crosspoll_analyst.agents.desk import Desk
from crosspoll_analyst.case import Case
from crosspoll_analyst.finishing import finished, weighed_evidence
from crosspoll_analyst.queries import point_of
from crosspoll_events.cases import AnswerDrafted, CitationsChecked


async def draft(case: Case, desk: Desk) -> AnswerDrafted:
    data_for = partial(drafting.data_for, case)
    written = await desk.ask_model("synthesizer", data_for, drafting.Draft, drafting.MOST_TOKENS)
    if not written:
        return AnswerDrafted(case_id=case.id)
    sentences, last = drafting.sentences_of(written), desk.attempts[-1]
    return AnswerDrafted(case_id=case.id, sentences=sentences, model=last.model)


async def check(case: Case, desk: Desk) -> CitationsChecked:
    written = case.synthesizer if case.synthesizer and case.synthesizer.model else None
    evidence = weighed_evidence(case)
    if case.verifier:
        claims = case.verifier.claims
    else:
        claims = tuple(await grounding.cross_check(case.question, evidence, desk.models))
    answer = await grounding.conclude(
        point_of(case.opened.inquiry),
        evidence,
        written,
        desk.models,
        claims=claims,
        brief=bool(case.opened.brief),
        zone=ZoneInfo(desk.work.timezone),
    )
    verdicts = tuple(grounding.verdicts(claims, evidence))
    return CitationsChecked(case_id=case.id, answer=finished(case, answer), verdicts=verdicts)
