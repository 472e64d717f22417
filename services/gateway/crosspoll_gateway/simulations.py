"""One person's simulations, from the analyst's views. Anyone else's do not exist."""

from typing import Any

from fastapi import HTTPException

from crosspoll_client.simulations import Simulation, SimulationMessage
from crosspoll_events.simulations import (
    SimulationOpened,
    SimulationProgress,
    SimulationReport,
    SimulationStep,
)
from crosspoll_gateway.access import Caller
from crosspoll_gateway.cases.reading import SERVICE
from crosspoll_gateway.inbox import rebuilt
from crosspoll_gateway.short_ids import start_in, the_one

MOST_LISTED = 200

_COLUMNS = "id, case_id, time, question, status, progress, problem, ended_at"
_ACTIVITIES: dict[SimulationStep, str] = {
    "choose": "Starting",
    "ontology": "MiroFish is reading the seed",
    "build": "MiroFish is building its graph",
    "graph": "MiroFish is building its graph",
    "create": "MiroFish is making its agents",
    "prepare": "MiroFish is making its agents",
    "agents": "MiroFish is making its agents",
    "start": "MiroFish is starting the run",
    "run": "MiroFish is playing round {round} of {rounds}",
    "generate": "MiroFish is writing its report",
    "report": "MiroFish is writing its report",
    "actors": "Choosing the actors",
    "round": "Playing round {round} of {rounds}",
    "outcomes": "Weighing the outcomes",
}


async def listed(caller: Caller, case_id: str = "") -> list[Simulation]:
    newest_first = f"$2 IN ('', case_id) ORDER BY time DESC LIMIT {MOST_LISTED}"
    return await _where(caller, newest_first, case_id)


async def named(caller: Caller, typed: str) -> Simulation:
    """By its id, or the start of it."""
    start = start_in(typed)
    found = await _where(caller, "starts_with(id, $2) LIMIT 2", start) if start else []
    if_none = "There is no such simulation. See `crosspoll simulation list`."
    return the_one(found, "simulations", if_none)


async def report_of(caller: Caller, simulation_id: str) -> SimulationReport:
    query = "SELECT report FROM analyst.simulations_v1 WHERE (user_id, id) = ($1, $2)"
    if report := await caller.resources.postgres.fetchval(query, caller.user, simulation_id):
        return SimulationReport.model_validate(report)
    raise HTTPException(404, "That simulation has just been deleted.")


async def messages_of(caller: Caller, simulation_id: str) -> list[SimulationMessage]:
    """The latest, oldest first."""
    rows = await caller.resources.postgres.fetch(
        """
        SELECT * FROM analyst.simulation_messages_v1
        WHERE (user_id, simulation_id) = ($1, $2) ORDER BY time DESC LIMIT $3
        """,
        *(caller.user, simulation_id, MOST_LISTED),
    )
    return [SimulationMessage.model_validate(dict(row)) for row in reversed(rows)]


async def _where(caller: Caller, condition: str, value: str) -> list[Simulation]:
    query = f"SELECT {_COLUMNS} FROM analyst.simulations_v1 WHERE user_id = $1 AND {condition}"
    async with rebuilt(caller.resources, SERVICE, caller.user, SimulationOpened) as views:
        return [_presented(dict(row)) for row in await views.fetch(query, caller.user, value)]


def _presented(row: dict[str, Any]) -> Simulation:
    progress = SimulationProgress.model_validate(row["progress"] or {})
    shown = dict(progress) | row
    if row["status"] == "researching":
        shown["activity"] = "Researching the question"
    elif row["status"] == "running":
        playing = min(progress.round + 1, progress.rounds)
        shown["activity"] = _ACTIVITIES[progress.step].format(round=playing, rounds=progress.rounds)
        shown["problem"] = progress.trouble
    return Simulation.model_validate(shown)
