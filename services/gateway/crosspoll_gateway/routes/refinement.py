"""Preference data, and the twin's training."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from crosspoll_client.refinement import TrainingRun, TwinEndpoint, TwinStatus
from crosspoll_common.documents import Missing
from crosspoll_common.errors import Problem
from crosspoll_events.envelope import Event
from crosspoll_events.training import (
    ADAPTERS,
    Serving,
    TrainedTwin,
    TrainingCancelled,
    TrainingRequested,
    TwinPromoted,
    TwinRollbackRequested,
    TwinServed,
    TwinServerStopped,
)
from crosspoll_events.twin import ModelsChecked
from crosspoll_gateway.access import Caller, Signed, limit_rate
from crosspoll_gateway.inbox import rebuilt, submit, taken_in
from crosspoll_gateway.routes import batches
from crosspoll_llm.endpoints import is_private
from crosspoll_llm.settings import checked_address

routes = APIRouter(tags=["refinement"])
routes.include_router(batches.routes)

RUNS_SHOWN = 10
TRAININGS_AN_HOUR = 20


@routes.get("/twin")
async def twin_status(caller: Signed) -> TwinStatus:
    # While the exporter is rebuilt, a server must not take its twin to have been rolled back.
    async with rebuilt(caller.resources, "dpo_exporter", caller.user, TwinPromoted) as views:
        row = await views.fetchrow(
            "SELECT * FROM dpo_exporter.refinement_v1 WHERE user_id = $1", caller.user
        )
        runs = await views.fetch(
            """
            SELECT * FROM dpo_exporter.trainings_v1 WHERE user_id = $1 ORDER BY time DESC LIMIT $2
            """,
            *(caller.user, RUNS_SHOWN),
        )
    if not row:
        return TwinStatus()
    twins = [TrainedTwin.model_validate(twin) for twin in reversed(row["twins"])]
    serving = Serving.model_validate(row["serving"])
    return TwinStatus(
        current=twins[0] if twins else None,
        earlier=tuple(twins[1:]),
        served_at=serving.url or None,
        served_adapter=serving.served or None,
        runs=tuple(TrainingRun.model_validate(dict(run)) for run in runs),
    )


@routes.post("/twin/training", status_code=202)
async def train_twin(caller: Signed) -> TrainingRun:
    """Start a run, unless one is under way. `GET /v1/twin` shows how it ends."""
    await limit_rate(caller.resources, f"trainings:{caller.user}", TRAININGS_AN_HOUR, 3_600)
    await batches.await_answers(caller)
    await _tell_exporter(caller, TrainingRequested())
    return (await twin_status(caller)).runs[0]


@routes.delete("/twin/training", status_code=204)
async def cancel_training(caller: Signed) -> None:
    runs = (await twin_status(caller)).runs
    if not runs or runs[0].is_over:
        raise HTTPException(409, "Your twin is not being trained.")
    await _tell_exporter(caller, TrainingCancelled(run_id=runs[0].id))


@routes.post("/twin/rollback")
async def roll_back_twin(caller: Signed) -> TwinStatus:
    """Undo the last promotion. The predictor stops asking that twin."""
    if not (current := (await twin_status(caller)).current):
        raise HTTPException(409, "You have no trained twin, so there is nothing to roll back.")
    await _tell_exporter(caller, TwinRollbackRequested(adapter=current.adapter))
    return await twin_status(caller)


@routes.get(
    "/twin/adapters/{adapter}",
    response_class=Response,
    responses={200: {"content": {"application/zip": {}}}},
)
async def get_adapter(caller: Signed, adapter: str) -> Response:
    """PEFT's files, of the caller's current twin or an earlier one."""
    status = await twin_status(caller)
    if adapter not in {twin.adapter for twin in (status.current, *status.earlier) if twin}:
        raise HTTPException(404, "You have no such twin. `crosspoll twin` shows yours.")
    try:
        content = await caller.resources.documents.get(caller.user, ADAPTERS, adapter)
    except Missing:
        raise HTTPException(410, "Its adapter is not stored here. Roll it back.") from None
    return Response(content, media_type="application/zip")


@routes.put("/twin/endpoint", status_code=204)
async def offer_twin(caller: Signed, endpoint: TwinEndpoint) -> None:
    """Have the predictor ask the caller's current twin there, ahead of their other models."""
    resources, user = caller.resources, caller.user
    if not (caller.operator or resources.config.allow_private_sources):
        raise HTTPException(
            403,
            "A twin is served on a private address, which only an operator may give. "
            "Ask yours to set server.allow_private_sources.",
        )
    url = _private_address(endpoint.url)
    if not (current := (await twin_status(caller)).current) or current.adapter != endpoint.adapter:
        raise HTTPException(409, "That is not your current twin. `crosspoll twin` shows it.")
    sealed = resources.secrets.seal(endpoint.token, user)
    await _tell_exporter(caller, TwinServed(adapter=current.adapter, url=url, sealed_token=sealed))
    # Calls may have been stopped because it was down.
    await taken_in(resources, "predictor", user, await submit(resources, user, ModelsChecked()))


@routes.delete("/twin/endpoint", status_code=204)
async def withdraw_twin(caller: Signed, url: Annotated[str, Query(max_length=200)]) -> None:
    """Nothing changes if the twin has since been offered elsewhere."""
    if (address := url.rstrip("/")) == (await twin_status(caller)).served_at:
        await _tell_exporter(caller, TwinServerStopped(url=address))


async def _tell_exporter(caller: Caller, data: Event) -> None:
    sequence = await submit(caller.resources, caller.user, data)
    if not await taken_in(caller.resources, "dpo_exporter", caller.user, sequence):
        raise HTTPException(
            503, "It is logged, but the dpo_exporter service is behind. See `crosspoll status`."
        )


def _private_address(text: str) -> str:
    try:
        url = checked_address(text)
    except ValueError as error:
        raise Problem(f"url: {error}.") from None
    if not is_private(url):
        raise Problem("A twin is told your local-only sources, so its address must be private.")
    return url
