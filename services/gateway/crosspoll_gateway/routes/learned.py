"""Routines and places: seeing what was learned, and correcting it."""

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query

from crosspoll_client.fields import Label
from crosspoll_client.learned import KnownPlace, PlaceNaming, Routine, Routines
from crosspoll_events.observations import GeoPoint
from crosspoll_events.places import PlaceForgotten, PlaceNamed
from crosspoll_events.routines import RoutineForgotten, RoutinePaused, RoutineResumed
from crosspoll_gateway.access import Caller, Signed
from crosspoll_gateway.inbox import submit, taken_in
from crosspoll_gateway.sources import tell_collector

routes = APIRouter(tags=["routines and places"])


@routes.get("/routines")
async def list_routines(caller: Signed) -> Routines:
    row = await caller.resources.postgres.fetchrow(
        "SELECT * FROM predictor.routines_v1 WHERE user_id = $1", caller.user
    )
    if not row:
        return Routines()
    routines = (
        Routine.model_validate(pattern | {"paused": pattern["id"] in row["paused"]})
        for pattern in row["patterns"]
    )
    return Routines(routines=tuple(routines), learning=row["learning"])


@routes.post("/routines/{routine_id}/{how}", status_code=204)
async def change_routine(
    caller: Signed, routine_id: str, how: Literal["pause", "resume", "forget"]
) -> None:
    """A paused routine gives no card. A forgotten one must be learned again from the start."""
    if routine_id not in {routine.id for routine in (await list_routines(caller)).routines}:
        raise HTTPException(404, "There is no such routine. `crosspoll routines` lists them.")
    change = {
        "pause": RoutinePaused(pattern_id=routine_id),
        "resume": RoutineResumed(pattern_id=routine_id),
        "forget": RoutineForgotten(pattern_id=routine_id),
    }[how]
    sequence = await submit(caller.resources, caller.user, change)
    await taken_in(caller.resources, "predictor", caller.user, sequence)


@routes.get("/places")
async def list_places(caller: Signed) -> list[KnownPlace]:
    rows = await caller.resources.postgres.fetch(
        "SELECT place FROM collector.places_v1 WHERE user_id = $1", caller.user
    )
    places = (KnownPlace.model_validate(row["place"]) for row in rows)
    return sorted(places, key=lambda place: -place.visits)


@routes.post("/places", status_code=204)
async def name_place(caller: Signed, naming: PlaceNaming) -> None:
    """Name a place that was discovered, or add one. Two with one name become one."""
    lat, lng = naming.lat, naming.lng
    named = PlaceNamed(
        label=naming.label,
        was=await _label_of(caller, naming.was) if naming.was else "",
        point=None if lat is None or lng is None else GeoPoint(lat=lat, lng=lng),
        radius_m=naming.radius_m,
    )
    await tell_collector(caller, named)


@routes.delete("/places", status_code=204)
async def forget_place(caller: Signed, label: Annotated[Label, Query()]) -> None:
    await tell_collector(caller, PlaceForgotten(label=await _label_of(caller, label)))


async def _label_of(caller: Caller, typed: str) -> str:
    for place in await list_places(caller):
        if place.label.casefold() == typed.casefold():
            return place.label
    raise HTTPException(404, f"There is no place {typed!r}. `crosspoll places` lists them.")
