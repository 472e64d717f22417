"""Cases as the API gives them, for tests of what shows them."""

from datetime import UTC, datetime

from crosspoll_client import Case
from crosspoll_events.answers import CitedAnswer, CitedSource, Route
from crosspoll_events.cases import Inquiry

ASKED_AT = datetime(2026, 3, 17, 9, 30, tzinfo=UTC)
ROUTE = Route(complexity="simple", execution_mode="solo")


def source(**changes):
    usual = {"title": "Lease", "url": "", "quote": "The lease ends in May.", "kind": "document"}
    return CitedSource(**usual | changes)


def answer(**changes):
    usual = {"summary": "The lease ends in May. [1]", "confidence": 0.8, "method": "extraction"}
    return CitedAnswer(**usual | {"sources": (source(),)} | changes)


def answer_with_every_part(text):
    """`text` is wherever a page or a model can put its own."""
    sources = (
        source(title=text, quote=text, url="https://example.com/a", kind="web"),
        source(title=text, quote=text, url=f"javascript:{text}", published_at=ASKED_AT),
    )
    return answer(
        summary=f"{text} [1] {text} [2]",
        sources=sources,
        uncertainty_factors=(text,),
        model=text,
        removed=[{"text": text, "reason": text}],
        contradictions=[{"first": sources[0], "second": sources[1]}],
        flags=[{"kind": "rumour", "claim": text, "reason": text}],
        failed_sources=[{"source": text, "problem": text}],
        plan={"actions": [text], "open_questions": [text]},
        notices=(text,),
    )


def case(**changes):
    fields = {
        "id": "0a1b2c3d-0000-4000-8000-000000000000",
        "time": ASKED_AT,
        "status": "answered",
        "inquiry": Inquiry(question="When does the lease end?"),
        "route": ROUTE,
        "answer": answer(),
    } | changes
    summary = fields["answer"].summary if fields["answer"] else ""
    return Case(question=fields["inquiry"].question, summary=summary, **fields)
