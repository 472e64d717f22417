"""What a model is shown when it writes an answer, and what it gives back."""

from pydantic import BaseModel, Field

from crosspoll_analyst import prompts
from crosspoll_analyst.case import Case
from crosspoll_analyst.grounding import citable
from crosspoll_events.answers import DraftSentence

MOST_SENTENCES = 8
MOST_TOKENS = 1_200
LONGEST_SENTENCE = 1_000


class Sentence(BaseModel):
    text: str
    source: int
    quote: str


class Draft(BaseModel):
    sentences: list[Sentence] = Field(json_schema_extra={"maxItems": MOST_SENTENCES})


def data_for(case: Case, hosted: bool) -> dict[str, object] | None:
    # An answer that is written without its best source is worse than that source's own words.
    if not case.evidence or (hosted and case.evidence[0].local_only):
        return None
    inquiry, brief = case.opened.inquiry, case.opened.brief
    sources = prompts.numbered(citable(case.evidence), hosted=hosted)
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


def sentences_of(draft: Draft) -> tuple[DraftSentence, ...]:
    return tuple(
        DraftSentence(text=_kept(each.text), evidence=_place(each.source), quote=_kept(each.quote))
        for each in draft.sentences[:MOST_SENTENCES]
    )


def _place(number: int) -> int:
    """A model may give any number at all."""
    return number - 1 if 0 < number < 1_000 else -1


def _kept(text: str) -> str:
    return "".join(c for c in text[:LONGEST_SENTENCE] if c.isprintable() or c.isspace())
