from functools import partial

from pydantic import BaseModel, Field

from crosspoll_analyst import prompts
from crosspoll_analyst.agents.desk import Desk
from crosspoll_analyst.case import Case
from crosspoll_analyst.grounding import citable
from crosspoll_analyst.planning import MOST_ACTIONS, MOST_OPEN_QUESTIONS, plan_from
from crosspoll_events.cases import PlanMade

MOST_TOKENS = 400


class Proposal(BaseModel):
    actions: list[str] = Field(json_schema_extra={"maxItems": MOST_ACTIONS})
    open_questions: list[str] = Field(json_schema_extra={"maxItems": MOST_OPEN_QUESTIONS})
    simulation_useful: bool


async def plan(case: Case, desk: Desk) -> PlanMade:
    if not (
        said := await desk.ask_model("planner", partial(data_for, case), Proposal, MOST_TOKENS)
    ):
        return PlanMade(case_id=case.id, plan=plan_from(case))
    made = plan_from(case, said.actions, said.open_questions, simulate=said.simulation_useful)
    return PlanMade(case_id=case.id, plan=made)


def data_for(case: Case, hosted: bool) -> dict[str, object] | None:
    findings = prompts.numbered(citable(case.evidence), hosted=hosted)
    return {"question": case.question, "findings": findings} if findings else None
