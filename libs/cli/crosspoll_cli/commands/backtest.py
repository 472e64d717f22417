"""backtest, which needs no servers."""

import json
from contextlib import nullcontext
from datetime import UTC
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from crosspoll_cli import backtesting
from crosspoll_cli.backtesting import report
from crosspoll_cli.output import AsJson, print_json, saving
from crosspoll_collector.fetch import read_file
from crosspoll_collector.history import ActivityLog, DateOrder, read_activity_log
from crosspoll_common.errors import Problem
from crosspoll_events.settings_text import BadSetting, zone_name

app = typer.Typer()


@app.command()
def backtest(
    file: Path,
    predictions: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write each prediction here, as JSON lines.")
    ] = None,
    tz: Annotated[
        str | None, typer.Option("--tz", help="Such as Europe/Berlin. Default: times as written.")
    ] = None,
    dates: Annotated[
        DateOrder | None, typer.Option(help="Whether 03/04 has the day or the month first.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how well routines would be foreseen in an activity log."""
    zone = _zone(tz) if tz else None
    log = _read(file, zone, dates)
    if predictions and predictions.exists() and predictions.samefile(file):
        raise Problem(f"--predictions would overwrite {file}. Name another file.")
    with saving(predictions) if predictions else nullcontext() as out:
        scores, made = backtesting.backtest(log.rows, zone)
        if out:
            out.writelines(f"{json.dumps(each._asdict())}\n".encode() for each in made)
    if as_json:
        print_json(report.as_json(scores))
    else:
        report.print_scores(scores)


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(zone_name(name))
    except BadSetting as error:
        raise Problem(str(error)) from None


def _read(file: Path, zone: ZoneInfo | None, dates: DateOrder | None) -> ActivityLog:
    content = read_file(file)
    try:
        log = read_activity_log(content, zone=zone or UTC, date_order=dates)
    except Problem as problem:
        raise Problem(f"{file}: {problem}") from None
    for warning in log.warnings:
        typer.echo(f"crosspoll: {file}: {warning}", err=True)
    return log
