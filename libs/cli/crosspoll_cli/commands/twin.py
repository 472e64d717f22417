"""twin."""

import os
import re
import secrets
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from crosspoll_cli.connection import gateway, is_remote
from crosspoll_cli.folder import Folder
from crosspoll_cli.output import AsJson, print_json, progress_bar, saving, say, when
from crosspoll_client import Client, Unreachable
from crosspoll_client.refinement import TOKEN_PATTERN, TrainingRun, TwinStatus
from crosspoll_common.errors import Problem
from crosspoll_events.training import TrainedTwin, TwinComparison, twin_id

app = typer.Typer()
group = typer.Typer()
app.add_typer(group, name="twin")

NO_TWIN = "You have no trained twin. `crosspoll twin train` makes one."
LONGEST_PAUSE_SECONDS = 3


@group.callback(invoke_without_command=True)
def _status_unless_told(context: typer.Context, as_json: AsJson = False) -> None:
    """Train your twin on your answers, serve it, or roll it back."""
    if not context.invoked_subcommand:
        status(as_json)


@group.command()
def status(as_json: AsJson = False) -> None:
    """Show your twin, whether it is in use, and how its trainings went."""
    with gateway() as client:
        found, zone = client.twin(), ZoneInfo(client.me().timezone)
    if as_json:
        return print_json(found)
    say("\n".join(_lines(found, zone)))


@group.command()
def train(
    wait: Annotated[bool, typer.Option(help="Stay until it ends. It goes on either way.")] = True,
    as_json: AsJson = False,
) -> None:
    """Train an adapter on your pairs. It becomes your twin only if it beats the current one."""
    with gateway() as client:
        run = client.train_twin()
        if wait:
            run = _ending_of(client, run)
    if run.status == "failed":
        raise Problem(run.detail)
    if as_json:
        return print_json(run)
    say(_outcome(run))
    if run.status == "promoted":
        say("`crosspoll twin serve` puts it to use. One that is running picks it up.")


@group.command()
def cancel() -> None:
    """Stop the training that is under way."""
    with gateway() as client:
        client.cancel_training()
    say("Stopped. Your twin is as it was.")


@group.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free one.")] = 0,
    url: Annotated[
        str | None, typer.Option(help="Where the predictor reaches it, if not at that address.")
    ] = None,
) -> None:
    """Offer your twin as an OpenAI-compatible endpoint, and have it asked first, until Ctrl-C.

    Its token is CROSSPOLL_TWIN_TOKEN, or else a new one that only the predictor is told.
    """
    from crosspoll_cli.twin_serving import serve_twin
    from crosspoll_common.config import load_config
    from crosspoll_dpo_exporter.twin import prepare_process, require_extra

    require_extra("here")
    token = os.environ.get("CROSSPOLL_TWIN_TOKEN", "").strip() or secrets.token_urlsafe(32)
    if not re.fullmatch(TOKEN_PATTERN, token):
        raise Problem("CROSSPOLL_TWIN_TOKEN needs 16 to 200 ASCII characters, and no spaces.")
    if not url and host in ("0.0.0.0", "::") and is_remote():
        raise Problem("Add --url http://HOST:PORT/v1, by which the predictor reaches this machine.")
    prepare_process(load_config(Folder.current().config_file(None)).twin_threads)
    with gateway() as client:
        _current(client)
        serve_twin(client, host, port, url, token)


@group.command()
def rollback(as_json: AsJson = False) -> None:
    """Undo the last promotion. That twin is not asked again."""
    with gateway() as client:
        found = client.roll_back_twin()
    if as_json:
        print_json(found)
    elif found.current:
        say(f"Rolled back to the twin {twin_id(found.current.adapter)}.")
    else:
        say("Rolled back. You have no trained twin now, so only your other models are asked.")


@group.command()
def save(file: Annotated[Path, typer.Argument(help="Such as adapter.zip")]) -> None:
    """Save your twin's adapter, as a ZIP of PEFT's files."""
    with gateway() as client, saving(file) as out:
        twin = _current(client)
        out.write(client.twin_adapter(twin.adapter))
    say(f"Saved {file}, an adapter for {twin.base_model}.")


def _current(client: Client) -> TrainedTwin:
    if not (twin := client.twin().current):
        raise Problem(NO_TWIN)
    return twin


def _ending_of(client: Client, run: TrainingRun) -> TrainingRun:
    pause = 0.05
    with progress_bar() as bar:
        bar.add_task("Training. Ctrl-C leaves it running.", total=None)
        while not run.is_over:
            time.sleep(pause := min(pause * 1.5, LONGEST_PAUSE_SECONDS))
            try:
                run = next((each for each in client.twin().runs if each.id == run.id), run)
            except Unreachable as error:
                if error.status is None:
                    raise
    return run


def _lines(found: TwinStatus, zone: ZoneInfo) -> Iterator[str]:
    if twin := found.current:
        name, since = twin_id(twin.adapter), when(twin.promoted_at, zone)
        yield f"Your twin is {name}, an adapter for {twin.base_model}, promoted {since}."
        yield (
            f"It is asked first, at {found.served_at}."
            if found.served_at
            else "It is not in use. `crosspoll twin serve` offers it."
        )
    else:
        yield NO_TWIN
    for run in found.runs:
        yield f"  {when(run.time, zone)}  {_outcome(run)}"


def _outcome(run: TrainingRun) -> str:
    opening = {
        "queued": "Waiting to be trained.",
        "training": "Being trained.",
        "promoted": f"Promoted {twin_id(run.adapter or '')}.",
        "declined": "Not promoted.",
        "failed": "Failed.",
        "cancelled": "Cancelled.",
    }[run.status]
    figures = _figures(run.pairs or 0, run.comparison) if run.comparison else ""
    return " ".join(filter(None, (opening, run.detail, figures)))


def _figures(pairs: int, found: TwinComparison) -> str:
    return (
        f"Trained on {pairs} pairs, it agreed with you in {found.candidate_right} of "
        f"{found.held_out} later ones, against {found.current_right} before. It did better on "
        f"{found.improved} and worse on {found.worsened} (p = {found.p_value:.2g})."
    )
