"""What is pushed in: live observations, and history."""

from collections.abc import Collection
from typing import Annotated

from fastapi import APIRouter, Body, Query, Request
from pydantic import BeforeValidator, Field

from crosspoll_client.fields import Label
from crosspoll_client.observations import MOST_AT_ONCE, History, Imported, Observation
from crosspoll_common import clock
from crosspoll_events.activities import ActivitiesReported
from crosspoll_events.places import VisitsImported
from crosspoll_events.sources import SourcePushed
from crosspoll_gateway.access import Caller, Pushing, Signed
from crosspoll_gateway.accounts import settings_of
from crosspoll_gateway.inbox import submit, taken_in
from crosspoll_gateway.owntracks import fix_in
from crosspoll_gateway.pushes import Push
from crosspoll_gateway.sources import push_source, tell_collector

routes = APIRouter(tags=["observations"])

IMPORTS = "imported history"

Observations = Annotated[
    list[Observation],
    Field(max_length=MOST_AT_ONCE),
    BeforeValidator(
        lambda body: [body] if isinstance(body, dict) else body,
        json_schema_input_type=Observation | list[Observation],
    ),
    Body(),
]


@routes.post("/observations", status_code=204)
async def push_observations(
    caller: Pushing, observations: Observations, source: Annotated[Label, Query()] = "pushed"
) -> None:
    """One observation, or a list. A source's own token decides the `source`."""
    for event in list((await _push_to(caller, source)).events(observations)):
        await submit(caller.resources, caller.user, event)


@routes.post(
    "/owntracks", openapi_extra={"requestBody": {"content": {"application/json": {"schema": {}}}}}
)
async def push_owntracks(caller: Pushing, request: Request) -> list[str]:
    """For the OwnTracks app in HTTP mode, whose password is the token."""
    if fix := fix_in(await request.body(), clock.now()):
        source_id = await _source_for(caller, "OwnTracks")
        await submit(caller.resources, caller.user, SourcePushed(source_id=source_id, fixes=(fix,)))
    return []


@routes.post("/history")
async def import_history(caller: Signed, history: History) -> Imported:
    """Past activities and visits, to learn from. Those that are already known are not logged."""
    push = await _push_to(caller, IMPORTS, local_only=history.local_only)
    all_activities = [push.activity(did, push.instant(did.time)) for did in history.activities]
    past_activities = [activity for activity in all_activities if activity.time <= push.now]
    past_visits = [visit for visit in map(push.visit, history.visits) if visit.start <= push.now]
    activities = {activity.id: activity for activity in past_activities}
    visits = {visit.id: visit for visit in past_visits}
    for known in await _known(caller, "predictor.activities_v1", activities):
        del activities[known]
    for known in await _known(caller, "collector.visits_v1", visits):
        del visits[known]
    if visits:
        imported = VisitsImported(source_id=push.source_id, visits=tuple(visits.values()))
        await tell_collector(caller, imported)
    if activities:
        reported = ActivitiesReported(activities=tuple(activities.values()), imported=True)
        sequence = await submit(caller.resources, caller.user, reported)
        await taken_in(caller.resources, "predictor", caller.user, sequence)
    new, past = len(activities) + len(visits), len(past_activities) + len(past_visits)
    given = len(history.activities) + len(history.visits)
    return Imported(new=new, known=past - new, future=given - past)


async def _push_to(caller: Caller, name: str, *, local_only: bool = False) -> Push:
    source_id = await _source_for(caller, name, local_only=local_only)
    settings = (await settings_of(caller.resources, caller.user)).settings
    return Push(source_id, clock.now(), settings.zone)


async def _source_for(caller: Caller, name: str, *, local_only: bool = False) -> str:
    if caller.scope == "source":
        return caller.holder
    return await push_source(caller, name, local_only=local_only)


async def _known(caller: Caller, view: str, ids: Collection[str]) -> list[str]:
    rows = await caller.resources.postgres.fetch(
        f"SELECT id FROM {view} WHERE user_id = $1 AND id = ANY($2)", caller.user, list(ids)
    )
    return [row["id"] for row in rows]
