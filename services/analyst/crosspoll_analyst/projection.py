"""A row for each case, and one for each step that was taken on it."""

from collections.abc import Iterator

from crosspoll_analyst import evolution, experience, simulations
from crosspoll_common.projection import Change, Table
from crosspoll_events.cases import (
    STEP_OF,
    CaseAnswered,
    CaseDeleted,
    CaseEdited,
    CaseOpened,
    CaseRated,
    CaseRefused,
    StepDiscarded,
    StepResult,
)
from crosspoll_events.envelope import Envelope, Retention

CASES = Table(
    "cases",
    (
        *("inquiry", "brief", "status", "reason", "route", "answer", "answered_at"),
        *("rating", "comment", "edited"),
    ),
    Retention.FEEDBACK,
)
STEPS = Table("steps", ("case_id", "step", "result"), Retention.FEEDBACK)
TABLES = (CASES, STEPS, *simulations.TABLES, *experience.TABLES, *evolution.TABLES)


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case CaseOpened():
            yield CASES.put(data.case_id, inquiry=data.inquiry, brief=data.brief, status="open")
        case CaseRefused():
            yield CASES.put(
                data.case_id, inquiry=data.inquiry, status="refused", reason=data.reason
            )
        case StepResult():
            step = STEP_OF[type(event.data)]
            yield STEPS.put(
                f"{data.case_id}/{event.id}", case_id=data.case_id, step=step, result=data
            )
        case StepDiscarded():
            yield STEPS.delete(f"{data.case_id}/{data.result_id}")
        case CaseAnswered():
            yield CASES.patch(
                data.case_id,
                status="answered",
                route=data.route,
                answer=data.answer,
                answered_at=event.time,
            )
        case CaseRated():
            yield CASES.patch(data.case_id, rating=data.rating, comment=data.comment)
        case CaseEdited():
            yield CASES.patch(data.case_id, edited=data.text)
        case CaseDeleted():
            yield CASES.delete(data.case_id)
            yield STEPS.delete(data.case_id)
    yield from simulations.project(event)
    yield from experience.project(event)
    yield from evolution.project(event)
