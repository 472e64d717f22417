"""A case, taken as far as a test needs."""

from datetime import UTC, datetime

from crosspoll_analyst.rules import RULES
from crosspoll_common.testing import given
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.answers import CitedAnswer, CitedSource, Route, Statement
from crosspoll_events.cases import CaseRouted, EvidenceGathered, Inquiry, QuestionAsked
from crosspoll_events.evidence import Evidence
from crosspoll_events.settings_text import resolve

NOW = datetime(2026, 3, 17, 9, tzinfo=UTC)
NOTE = Evidence(kind="note", title="Acme sync", text="Ana wants a two-year term. Ben objects.")
ANSWER = CitedAnswer(
    summary="Ana wants a two-year term. [1] Ben objects. [2]",
    confidence=0.8,
    method="extraction",
    sources=tuple(
        CitedSource(title="Acme sync", url="", quote=quote, kind="note", published_at=NOW)
        for quote in ("Ana wants a two-year term.", "Ben objects.")
    ),
    statements=(
        Statement(text="Ana wants a two-year term.", source=1, support=1),
        Statement(text="Ben objects.", source=2, support=1),
    ),
)


def analyst(*past, **settings):
    chosen = {key.replace("__", "."): value for key, value in settings.items()}
    return given(RULES, SettingsChanged(settings=resolve(chosen)), *past, now=NOW)


def asked(question="What does Ana want?", case_id="c", **more):
    return QuestionAsked(case_id=case_id, inquiry=Inquiry(question=question, **more))


def routed(mode="standard", case_id="c"):
    return CaseRouted(case_id=case_id, route=Route(complexity="medium", execution_mode=mode))


def gathered(*evidence, **more):
    return EvidenceGathered(case_id="c", evidence=evidence or (NOTE,), **more)


def steps(scenario):
    return [job.request.step for job in scenario.jobs]
