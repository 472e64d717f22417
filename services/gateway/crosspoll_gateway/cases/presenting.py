"""The analyst's rows, as the API shows them."""

from collections.abc import Iterable, Mapping
from typing import Any

from crosspoll_client.cases import Case, CaseListing, CaseStep
from crosspoll_events.cases import (
    AnswerDrafted,
    CaseRouted,
    CitationsChecked,
    EvidenceGathered,
    EvidenceVerified,
    PlanMade,
    Step,
)
from crosspoll_events.predictions import Cost

Row = Mapping[str, Any]
Result = (
    CaseRouted | EvidenceGathered | PlanMade | EvidenceVerified | AnswerDrafted | CitationsChecked
)

RESULTS: dict[Step, type[Result]] = {
    "switchboard": CaseRouted,
    "research": EvidenceGathered,
    "planner": PlanMade,
    "verifier": EvidenceVerified,
    "synthesizer": AnswerDrafted,
    "citations": CitationsChecked,
}


def listing_of(row: Row) -> CaseListing:
    return CaseListing.model_validate(_fields(row))


def case_of(row: Row, step_rows: Iterable[Row]) -> Case:
    steps = tuple(map(_step, step_rows))
    cost = _total([step.cost for step in steps])
    return Case.model_validate(_fields(row) | {"steps": steps, "cost": cost})


def _fields(row: Row) -> dict[str, Any]:
    answer, brief = row["answer"] or {}, row["brief"] or {}
    return {name: value for name, value in row.items() if value is not None} | {
        "summary": answer.get("summary", ""),
        "confidence": answer.get("confidence"),
        "card_id": brief.get("cardId", ""),
    }


def _step(row: Row) -> CaseStep:
    result = RESULTS[row["step"]].model_validate(row["result"])
    failed = ", ".join(dict.fromkeys(failure.source for failure in result.failures))
    return CaseStep(
        step=row["step"],
        time=row["time"],
        note=f"{_note(result)}." + (f" Failed: {failed}." if failed else ""),
        milliseconds=result.milliseconds,
        cost=_total([attempt.cost for attempt in result.attempts]),
        result=result.model_dump(mode="json"),
    )


def _note(result: Result) -> str:
    match result:
        case CaseRouted(route=route):
            pack, mode = route.domain_pack, route.execution_mode
            return f"Taken as a {route.complexity} question: {mode} mode, {pack} pack"
        case EvidenceGathered(evidence=()):
            return "Found nothing"
        case EvidenceGathered(evidence=evidence):
            sources = {(each.title, each.url) for each in evidence}
            return f"Found {_count(evidence, 'passage')} in {_count(sources, 'source')}"
        case PlanMade(plan=plan):
            return f"Suggested {_count(plan.actions, 'action')}"
        case EvidenceVerified(claims=claims, flags=flags):
            disputed = sum(bool(claim.contradicted_by) for claim in claims)
            return f"Checked {_count(claims, 'claim')}: {disputed} disputed, {len(flags)} flagged"
        case AnswerDrafted(model=""):
            return "No model wrote a draft"
        case AnswerDrafted(sentences=sentences, model=model):
            return f"{model} wrote {_count(sentences, 'sentence')}"
        case CitationsChecked(answer=answer):
            verb = "Picked out" if answer.method == "extraction" else "Kept"
            removed = f", removed {len(answer.removed)}" if answer.removed else ""
            return f"{verb} {_count(answer.statements, 'cited sentence')}{removed}"


def _count(things: Iterable[object], noun: str) -> str:
    count = len(list(things))
    return f"{count or 'no'} {noun}{'' if count == 1 else 's'}"


def _total(costs: list[Cost]) -> Cost:
    return Cost(
        input_tokens=sum(cost.input_tokens for cost in costs),
        output_tokens=sum(cost.output_tokens for cost in costs),
        micro_usd=sum(cost.micro_usd for cost in costs),
    )
