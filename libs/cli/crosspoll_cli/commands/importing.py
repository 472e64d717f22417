"""import."""

import time
from datetime import datetime
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from crosspoll_cli.arguments import naming
from crosspoll_cli.commands.learned import print_routines
from crosspoll_cli.commands.sources import LocalOnly
from crosspoll_cli.connection import gateway
from crosspoll_cli.histories import Dates, Whose, activities_of, in_batches
from crosspoll_cli.output import AsJson, print_json, progress_bar, say
from crosspoll_client import Client
from crosspoll_client.learned import Routines
from crosspoll_client.observations import Imported
from crosspoll_collector.fetch import read_file
from crosspoll_collector.history import MAX_BYTES, Timeline, read_history
from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_events.settings_text import BadSetting, zone_name

app = typer.Typer()

LEARNING_PATIENCE_SECONDS = 120
ROUTINES_SHOWN = 10
FADED_AFTER_DAYS = 30


@app.command("import")
def import_history(
    file: Path,
    user: Whose = None,
    dates: Dates = None,
    zone: Annotated[
        str | None, typer.Option("--tz", help="Of times without an offset. Default: yours.")
    ] = None,
    local_only: LocalOnly = False,
    as_json: AsJson = False,
) -> None:
    """Learn from an activity log, a Toggl export or a Google Timeline export.

    Importing the same rows again changes nothing.
    """
    content = read_file(file, MAX_BYTES)
    with gateway() as client:
        with naming(file):
            found = read_history(content, zone=_zone(zone, client), date_order=dates)
            rows = found if isinstance(found, Timeline) else activities_of(found, user)
        for warning in found.warnings:
            typer.echo(f"crosspoll: {file}: {warning}", err=True)
        batches = list(in_batches(rows, local_only=local_only))
        with progress_bar() as bar:
            sent = map(client.import_history, bar.track(batches, description="Importing"))
            total = sum(sent, Imported())
        learned = _learned(client)
    if as_json:
        return print_json(total)
    noun = "visits" if isinstance(rows, Timeline) else "activities"
    say(f"New {noun}: {total.new:,}. Already known: {total.known:,}.")
    if total.future:
        say(f"Left out, as they are in the future: {total.future:,}. Is the time zone right?")
    if learned.routines:
        print_routines(learned.routines[:ROUTINES_SHOWN])
    elif learned.learning:
        say("It is still being learned. `crosspoll routines` will show the result.")
    elif batches:
        last = batches[-1]
        say(_why_none(last.visits[-1].end if last.visits else last.activities[-1].time))


def _zone(given: str | None, client: Client) -> ZoneInfo:
    try:
        return ZoneInfo(zone_name(given) if given else client.me().timezone)
    except BadSetting as error:
        raise Problem(str(error)) from None


def _learned(client: Client) -> Routines:
    give_up = time.monotonic() + LEARNING_PATIENCE_SECONDS
    while True:
        time.sleep(0.3)  # Visits reach the predictor by way of the collector.
        if not (learned := client.routines()).learning or time.monotonic() > give_up:
            return learned


def _why_none(latest: datetime) -> str:
    if (clock.now() - latest).days > FADED_AFTER_DAYS:
        return f"No routines: it ends in {latest:%B %Y}, and habits fade when they stop."
    return "No routines yet: nothing in it repeats often enough."
