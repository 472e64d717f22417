"""Takes one step of a case. A step always ends: to try it again for ever would pay for ever."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import structlog

from crosspoll_analyst import switchboard
from crosspoll_analyst.agents import planner, research, routing, synthesizer, verifier
from crosspoll_analyst.agents.desk import Desk
from crosspoll_analyst.case import Case
from crosspoll_analyst.evolution import EvolutionWork
from crosspoll_analyst.evolution.worker import Coach
from crosspoll_analyst.experience import ExperienceWork
from crosspoll_analyst.experience.worker import Student
from crosspoll_analyst.finishing import finished
from crosspoll_analyst.simulations.worker import Simulator
from crosspoll_analyst.work import StepWork
from crosspoll_common.failures import describe
from crosspoll_common.local_models import ModelsOverNats
from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_events.answers import CitedAnswer, Plan
from crosspoll_events.cases import (
    AnswerDrafted,
    CaseRouted,
    CitationsChecked,
    EvidenceGathered,
    EvidenceVerified,
    PlanMade,
    Step,
)
from crosspoll_events.envelope import Event
from crosspoll_events.evidence import FailedSource
from crosspoll_events.packs import Domain
from crosspoll_llm import Providers
from crosspoll_outside import Outside

logger = structlog.get_logger()

STEP_SECONDS = 900

AGENTS: dict[Step, Callable[[Case, Desk], Awaitable[Event]]] = {
    "switchboard": routing.route,
    "research": research.research,
    "planner": planner.plan,
    "verifier": verifier.verify,
    "synthesizer": synthesizer.draft,
    "citations": synthesizer.check,
}


@dataclass(frozen=True)
class Analyst:
    resources: Resources
    providers: Providers
    outside: Outside
    simulator: Simulator
    student: Student
    coach: Coach

    async def run(self, user: str, job: Job) -> Event:
        match job.request:
            case StepWork() as work:
                return await self._take(user, work)
            case ExperienceWork():
                return await self.student.run(user, job)
            case EvolutionWork():
                return await self.coach.run(user, job)
        return await self.simulator.run(user, job)

    async def _take(self, user: str, work: StepWork) -> Event:
        step, case = work.step, work.case
        models, started = ModelsOverNats(self.resources.log.nats), time.monotonic()
        desk = Desk(self.resources, self.providers, self.outside, models, user, work)
        try:
            async with asyncio.timeout(STEP_SECONDS):
                result = await AGENTS[step](case, desk)
        except Exception as error:
            logger.error("a step failed", step=step, user=user, error=describe(error))
            problem = f"It failed: {describe(error)}."
            desk.failures.append(FailedSource(source=f"the {step} step", problem=problem))
            result = _empty_handed(step, case, problem)
        return result.model_copy(
            update={
                "milliseconds": round((time.monotonic() - started) * 1_000),
                "attempts": tuple(desk.attempts),
                "prompt_version": desk.prompt_version,
                "failures": tuple(dict.fromkeys(desk.failures)),
            }
        )


def _empty_handed(step: Step, case: Case, problem: str) -> Event:
    match step:
        case "switchboard":
            return CaseRouted(case_id=case.id, route=switchboard.route(case.opened, Domain()))
        case "research":
            return EvidenceGathered(case_id=case.id)
        case "planner":
            return PlanMade(case_id=case.id, plan=Plan())
        case "verifier":
            return EvidenceVerified(case_id=case.id)
        case "synthesizer":
            return AnswerDrafted(case_id=case.id)
        case "citations":
            unchecked = CitedAnswer(
                summary="No answer is given, because its citations could not be checked.",
                confidence=0,
                uncertainty_factors=(problem,),
                method="none",
            )
            return CitationsChecked(case_id=case.id, answer=finished(case, unchecked))
