"""Has a model write the answer, and then believes none of it until it is checked."""

from pydantic import BaseModel, Field

from crosspoll_analyst import grounding, prompts
from crosspoll_analyst.agents.desk import Desk
from crosspoll_analyst.case import Case
from crosspoll_analyst.finishing import finished, weighed_evidence
from crosspoll_events.answers import DraftSentence
from crosspoll_events.cases import AnswerDrafted, CitationsChecked

MOST_SENTENCES = 8
LONGEST_SENTENCE = 1_000


class Sentence(BaseModel):
    text: str
    source: int
    quote: str


class Draft(BaseModel):
    sentences: list[Sentence] = Field(json_schema_extra={"maxItems": MOST_SENTENCES})


async def draft(case: Case, desk: Desk) -> AnswerDrafted:
    if not (written := await desk.ask_model("synthesizer", lambda h: _data(case, h), Draft, 1_200)):
        return AnswerDrafted(case_id=case.id)
    sentences = tuple(
        DraftSentence(text=_kept(each.text), evidence=_place(each.source), quote=_kept(each.quote))
        for each in written.sentences[:MOST_SENTENCES]
    )
    last = desk.attempts[-1]
    return AnswerDrafted(case_id=case.id, sentences=sentences, model=last.model)


async def check(case: Case, desk: Desk) -> CitationsChecked:
    written = case.synthesizer if case.synthesizer and case.synthesizer.model else None
    answer = await grounding.conclude(
        case.question,
        weighed_evidence(case),
        written,
        desk.models,
        claims=case.verifier.claims if case.verifier else None,
        brief=bool(case.opened.brief),
    )
    return CitationsChecked(case_id=case.id, answer=finished(case, answer))


def _data(case: Case, hosted: bool) -> dict[str, object] | None:
    # An answer that is written without its best source is worse than that source's own words.
    if not case.evidence or (hosted and case.evidence[0].local_only):
        return None
    inquiry, brief = case.opened.inquiry, case.opened.brief
    sources = prompts.numbered(case.evidence, hosted=hosted)
    flags = case.verifier.flags if case.verifier else ()
    return {
        "question": inquiry.question,
        "briefFor": brief and brief.title,
        "today": (inquiry.as_of or case.since).date().isoformat(),
        "earlier": [{"question": e.question, "answer": e.summary} for e in inquiry.earlier],
        "sources": sources,
        "flagged": [
            {"claim": flag.claim, "as": flag.kind}
            for flag in flags
            if any(flag.claim in str(source["text"]) for source in sources)
        ],
        "style": [taste.instruction for taste in case.tastes if not (hosted and taste.local_only)],
    }


def _place(number: int) -> int:
    """A model may give any number at all."""
    return number - 1 if 0 < number < 1_000 else -1


def _kept(text: str) -> str:
    return "".join(c for c in text[:LONGEST_SENTENCE] if c.isprintable() or c.isspace())
