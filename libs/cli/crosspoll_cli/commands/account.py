"""me export and erase."""

import gzip
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, saving, say
from crosspoll_client.people import Erasure
from crosspoll_common.errors import Problem
from crosspoll_common.exports import as_line

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Export all that is held about you, or erase it.")
app.add_typer(group, name="me")

Confirm = Annotated[
    str | None, typer.Option(metavar="NAME", help="The user's name, in place of being asked.")
]


@group.command()
def export(file: Annotated[Path, typer.Argument(help="Such as me.jsonl, or me.jsonl.gz")]) -> None:
    """Save all that is held about you, as JSON lines."""
    with (
        gateway() as client,
        saving(file) as raw,
        gzip.open(raw, "wb") if file.suffix == ".gz" else nullcontext(raw) as out,
    ):
        line = {}
        for line in client.export():
            out.write(as_line(line) + b"\n")
        if not (counts := line.get("end")):
            raise Problem("The export broke off, so nothing was saved. Try again.")
    parts = ", ".join(f"{part}: {count:,}" for part, count in counts.items())
    say(f"Saved {file} ({parts}).")


@group.command()
def erase(confirm: Confirm = None, as_json: AsJson = False) -> None:
    """Erase all that is held about you. Not even a restore undoes it."""
    with gateway() as client:
        print_erasure(client.erase(confirm=confirm or ask_to_confirm(client.me().user)), as_json)


def ask_to_confirm(user: str) -> str:
    if not sys.stdin.isatty():
        raise Problem(f"This erases {user} for good. To go ahead, add --confirm {user}.")
    typer.echo(f"This erases all that is held about {user}. No restore brings it back.", err=True)
    return str(typer.prompt("Type the name to go ahead", err=True))


def print_erasure(erasure: Erasure, as_json: bool) -> None:
    if as_json:
        print_json(erasure)
    elif erasure.finished:
        afresh = " The owner's token now opens an empty account." if erasure.user == "owner" else ""
        say(f"Erased {erasure.user}.{afresh} Older backup files still hold their data.")
    else:
        waiting = f", once {', '.join(erasure.waiting_for)} catch up" if erasure.waiting_for else ""
        say(f"{erasure.user} is being erased. It will finish by itself{waiting}.")
