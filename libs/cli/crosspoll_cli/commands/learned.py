"""did, routines and places."""

import re
from datetime import datetime
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import typer

from crosspoll_cli.arguments import instant, validated
from crosspoll_cli.connection import gateway
from crosspoll_cli.output import SHORT_ID, AsJson, print_json, print_table, say, when
from crosspoll_client.learned import KnownPlace, PlaceNaming, Routine
from crosspoll_client.observations import Did
from crosspoll_common import clock
from crosspoll_common.errors import Problem

app = typer.Typer()
routines, places = typer.Typer(), typer.Typer()
app.add_typer(routines, name="routines")
app.add_typer(places, name="places")

RoutineId = Annotated[str, typer.Argument(metavar="ID", help="Or the start of it.")]


@app.command()
def did(
    action: Annotated[list[str], typer.Argument(metavar="ACTION...")],
    at: Annotated[
        str | None, typer.Option(help="When it began, such as 08:30. Default: now.")
    ] = None,
    place: str = "",
) -> None:
    """Record something that you did, such as `crosspoll did check email`."""
    with gateway() as client:
        time = _began(at, ZoneInfo(client.me().timezone)) if at else None
        client.push(validated(Did, action=" ".join(action), time=time, place=place))
    say("Noted.")


def _began(typed: str, zone: ZoneInfo) -> datetime:
    if re.fullmatch(r"([01]?\d|2[0-3]):[0-5]\d", typed):
        typed = f"{clock.now().astimezone(zone):%F}T{typed:0>5}"
    return instant(typed, "--at", zone)


@routines.callback(invoke_without_command=True)
def _routines(context: typer.Context, as_json: AsJson = False) -> None:
    """List your routines, and pause or forget one."""
    if not context.invoked_subcommand:
        list_routines(as_json)


@routines.command("list")
def list_routines(as_json: AsJson = False) -> None:
    """List them, each with the chance that it comes true next time."""
    with gateway() as client:
        found = client.routines()
    if as_json:
        return print_json(found.routines)
    if found.routines:
        print_routines(found.routines)
    elif not found.learning:
        say("No routines yet. They take a week or two of activity, or `crosspoll import FILE`.")
    if found.learning:
        say("Imported history is still being learned.")


def print_routines(found: tuple[Routine, ...]) -> None:
    print_table(
        ["id", "chance", "routine"],
        (
            (r.id[:SHORT_ID], f"{r.confidence:.0%}", r.description + " (paused)" * r.paused)
            for r in found
        ),
    )


@routines.command()
def pause(routine_id: RoutineId) -> None:
    """Keep learning it, but send no card for it."""
    say(f"Paused: {_change(routine_id, 'pause')}.")


@routines.command()
def resume(routine_id: RoutineId) -> None:
    """Undo a pause."""
    say(f"Resumed: {_change(routine_id, 'resume')}.")


@routines.command()
def forget(routine_id: RoutineId) -> None:
    """Drop it. It comes back only if you take it up again."""
    say(f"Forgot: {_change(routine_id, 'forget')}.")


def _change(start: str, how: Literal["pause", "resume", "forget"]) -> str:
    with gateway() as client:
        found = [r for r in client.routines().routines if start and r.id.startswith(start)]
        if len(found) != 1:
            which = "Several routines have" if found else "No routine has"
            raise Problem(f"{which} the id {start!r}. `crosspoll routines` lists them.")
        client.change_routine(found[0].id, how)
    return found[0].description


@places.callback(invoke_without_command=True)
def _places(context: typer.Context, as_json: AsJson = False) -> None:
    """List your places, and name them."""
    if not context.invoked_subcommand:
        list_places(as_json)


@places.command("list")
def list_places(as_json: AsJson = False) -> None:
    """List them, the most visited first."""
    with gateway() as client:
        found, zone = client.places(), ZoneInfo(client.me().timezone)
    if as_json:
        print_json(found)
    elif found:
        print_table(["visits", "last", "where", "place"], (_row(place, zone) for place in found))
    else:
        say("No places yet. `crosspoll source add owntracks` connects a phone.")


@places.command()
def name(old: str, new: str) -> None:
    """Give a place its name, as in `crosspoll places name "place 3" gym`."""
    with gateway() as client:
        client.name_place(validated(PlaceNaming, label=new, was=old))
    say(f"{old} is now {new}.")


@places.command(context_settings={"ignore_unknown_options": True})  # A latitude may be negative.
def add(
    name: str,
    at: Annotated[list[str], typer.Argument(metavar="LAT,LNG")],
    radius: Annotated[float | None, typer.Option(help="In metres.")] = None,
) -> None:
    """Add a place by its coordinates."""
    numbers = re.split(r"[\s,°]+", " ".join(at).strip(" °"))
    if len(numbers) != 2:
        raise Problem("Write the coordinates like 52.52,13.405.")
    naming = validated(PlaceNaming, label=name, lat=numbers[0], lng=numbers[1], radius_m=radius)
    with gateway() as client:
        client.name_place(naming)
    say(f"Added {name}.")


@places.command("forget")
def forget_place(name: str) -> None:
    """Remove a place. It is discovered anew if you stay there again."""
    with gateway() as client:
        client.forget_place(name.encode(errors="replace").decode())
    say(f"Forgot {name}.")


def _row(place: KnownPlace, zone: ZoneInfo) -> tuple[object, ...]:
    point, last = place.point, place.last_visit
    where = f"{point.lat:.4f},{point.lng:.4f}" if point else ""
    return place.visits, when(last, zone) if last else "", where, place.label
