"""Starting a simulation, following it, and asking about its report."""

from typing import Annotated
from uuid import uuid4

from fastapi import APIRouter, Depends, HTTPException, Path, Query

from crosspoll_client.simulations import (
    NewSimulation,
    NewSimulationMessage,
    Simulation,
    SimulationMessage,
)
from crosspoll_events.cases import BriefTopic, Inquiry, QuestionAsked
from crosspoll_events.simulations import (
    MAX_OPEN_SIMULATIONS,
    NO_ENGINE,
    TOO_MANY_SIMULATIONS,
    SimulationQuestioned,
    SimulationReport,
    SimulationRequested,
    SimulationStopRequested,
    first_simulation_id,
)
from crosspoll_gateway import simulations
from crosspoll_gateway.access import Caller, Signed, limit_rate
from crosspoll_gateway.accounts import settings_of
from crosspoll_gateway.cases.reading import case_named
from crosspoll_gateway.cases.telling import tell

routes = APIRouter(prefix="/simulations", tags=["simulations"])

SIMULATIONS_AN_HOUR = 20
MESSAGES_AN_HOUR = 120


async def _simulation(
    caller: Signed, simulation_id: Annotated[str, Path(max_length=100, description="Or its start.")]
) -> Simulation:
    return await simulations.named(caller, simulation_id)


Own = Annotated[Simulation, Depends(_simulation)]


@routes.post("", status_code=202)
async def submit_simulation(caller: Signed, wanted: NewSimulation) -> Simulation:
    """Start one from an answered case, or from a question, which is researched first."""
    resources, user = caller.resources, caller.user
    settings = (await settings_of(resources, user)).settings
    if not (settings.research_chain or "mirofish" in settings.research.outside):
        raise HTTPException(409, NO_ENGINE)
    if sum(each.is_open for each in await simulations.listed(caller)) >= MAX_OPEN_SIMULATIONS:
        raise HTTPException(409, TOO_MANY_SIMULATIONS)
    await limit_rate(resources, f"simulations:{user}", SIMULATIONS_AN_HOUR, 3_600)
    start = _from_question if wanted.question else _from_case
    simulation = await simulations.named(caller, await start(caller, wanted))
    if simulation.status == "refused":
        raise HTTPException(409, simulation.problem)
    return simulation


@routes.get("")
async def list_simulations(
    caller: Signed, case_id: Annotated[str, Query(alias="caseId", max_length=100)] = ""
) -> list[Simulation]:
    """The latest 200, newest first."""
    return await simulations.listed(caller, case_id and (await case_named(caller, case_id)).id)


@routes.get("/{simulation_id}")
async def get_simulation(simulation: Own) -> Simulation:
    return simulation


@routes.get("/{simulation_id}/report")
async def get_simulation_report(caller: Signed, simulation: Own) -> SimulationReport:
    """It is simulated, not evidence. Show its `label` with it."""
    _require_report(simulation)
    return await simulations.report_of(caller, simulation.id)


@routes.get("/{simulation_id}/chat")
async def list_simulation_messages(caller: Signed, simulation: Own) -> list[SimulationMessage]:
    """The latest 200, oldest first."""
    return await simulations.messages_of(caller, simulation.id)


@routes.post("/{simulation_id}/chat", status_code=202)
async def ask_simulation(
    caller: Signed, simulation: Own, given: NewSimulationMessage
) -> SimulationMessage:
    """The reply appears in the list of messages."""
    _require_report(simulation)
    await limit_rate(caller.resources, f"simulation-chat:{caller.user}", MESSAGES_AN_HOUR, 3_600)
    asked = SimulationQuestioned(
        case_id=simulation.case_id,
        simulation_id=simulation.id,
        message_id=str(uuid4()),
        message=given.message,
    )
    await tell(caller, asked)
    for message in await simulations.messages_of(caller, simulation.id):
        if message.id == asked.message_id:
            return message
    raise HTTPException(409, "The message was not taken in. See `crosspoll parked`.")


@routes.post("/{simulation_id}/stop")
async def stop_simulation(caller: Signed, simulation: Own) -> Simulation:
    """A run at MiroFish is stopped there too. One that has ended stays as it is."""
    if simulation.is_open:
        stop = SimulationStopRequested(case_id=simulation.case_id, simulation_id=simulation.id)
        await tell(caller, stop)
    return await simulations.named(caller, simulation.id)


async def _from_question(caller: Caller, wanted: NewSimulation) -> str:
    asked = QuestionAsked(case_id=str(uuid4()), inquiry=Inquiry(**dict(wanted), simulate=True))
    await tell(caller, asked)
    if (case := await case_named(caller, asked.case_id)).status == "refused":
        raise HTTPException(429, case.reason, {"Retry-After": "30"})
    return first_simulation_id(case.id)


async def _from_case(caller: Caller, wanted: NewSimulation) -> str:
    case = await case_named(caller, wanted.case_id or "")
    if not case.answer:
        remedy = "Wait for it." if case.status == "open" else "Ask it again."
        raise HTTPException(409, f"That case has no answer to start from. {remedy}")
    brief = await caller.resources.postgres.fetchval(
        "SELECT brief FROM analyst.cases_v1 WHERE (user_id, id) = ($1, $2)", caller.user, case.id
    )
    inquiry = case.inquiry.model_copy(
        update={
            "rounds": wanted.rounds,
            "seed_text": wanted.seed_text,
            "private": wanted.private or case.inquiry.private,
        }
    )
    topic = BriefTopic.model_validate(brief) if brief else None
    request = SimulationRequested.of(case.id, str(uuid4()), inquiry, case.answer, topic)
    await tell(caller, request)
    return request.simulation_id


def _require_report(simulation: Simulation) -> None:
    if simulation.is_open:
        raise HTTPException(409, f"It has no report yet. {simulation.activity}. Wait for it.")
    if simulation.status != "completed":
        why = simulation.problem or "It was stopped. Submit it again."
        raise HTTPException(409, f"It has no report. {why}")
