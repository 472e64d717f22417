"""events export, tail and import."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from crosspoll_cli.arguments import instant
from crosspoll_cli.connection import gateway
from crosspoll_cli.folder import Folder
from crosspoll_cli.output import AsJson, print_json, saving, say
from crosspoll_common.errors import Problem
from crosspoll_common.exports import Selection, as_line

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Follow, export and import the log.")
app.add_typer(group, name="events")

User = Annotated[str | None, typer.Option(help="Only this user's.")]
Types = Annotated[list[str] | None, typer.Option("--type", help="Only this type. May be repeated.")]
Since = Annotated[str | None, typer.Option(help="From this date or date-time on.")]
Until = Annotated[str | None, typer.Option(help="Before this date or date-time.")]
Correlation = Annotated[str | None, typer.Option(help="Only this causal chain.")]


@group.command()
def export(
    user: User = None,
    types: Types = None,
    since: Since = None,
    until: Until = None,
    correlation: Correlation = None,
    out: Annotated[Path | None, typer.Option(help="Write to this file.")] = None,
    _: AsJson = True,
) -> None:
    """Print the log as JSON lines, in order."""
    with saving(out) if out else nullcontext(sys.stdout.buffer) as file:
        for event in _events(user, types, since, until, correlation, follow=False):
            file.write(as_line(event) + b"\n")
        file.flush()


@group.command()
def tail(
    user: User = None,
    types: Types = None,
    since: Since = None,
    correlation: Correlation = None,
    as_json: AsJson = False,
) -> None:
    """Show events as they are logged: from now on, or from --since, or all of a chain."""
    for event in _events(user, types, since, None, correlation, follow=True):
        if as_json:
            print_json(event)
        else:
            say(_summary(event))


@group.command("import")
def import_events(
    file: Path,
    user: User = None,
    types: Types = None,
    since: Since = None,
    until: Until = None,
    correlation: Correlation = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard what this stack holds.")
    ] = False,
    config_file: Annotated[Path | None, typer.Option("--config")] = None,
) -> None:
    """Make an export the log of a stack that is stopped. Nothing in it is decided or sent again."""
    from crosspoll_cli.loading.archive import Archive  # Reading the log needs none of the runtime.
    from crosspoll_cli.loading.command import load_archive
    from crosspoll_common.config import load_config

    times = _instant(since, "--since"), _instant(until, "--until")
    archive, folder = (
        Archive(file, Selection(user, tuple(types or ()), *times, correlation)),
        Folder.current(),
    )
    archive.check()
    if archive.header:
        raise Problem(f"{file} is a backup, not an export. `crosspoll restore` takes it.")
    load_archive(archive, folder, load_config(folder.config_file(config_file)), replace=replace)


def _instant(text: str | None, option: str) -> datetime | None:
    return instant(text, option, None) if text else None


def _events(
    user: str | None,
    types: list[str] | None,
    since: str | None,
    until: str | None,
    correlation: str | None,
    *,
    follow: bool,
) -> Iterator[dict[str, Any]]:
    selection = {
        "user": user,
        "type": types,
        "since": _instant(since, "--since"),
        "until": _instant(until, "--until"),
        "correlation": correlation,
        "follow": follow,
    }
    with gateway() as client:
        yield from client.stream("GET", "/events", params=selection, timeout=None)


def _summary(event: dict[str, Any]) -> str:
    try:
        time = f"{datetime.fromisoformat(event['time']).astimezone():%H:%M:%S.%f}"[:-3]
        about = f"{time}  {event['source']:<9}  {event['correlationId']}"
    except (KeyError, TypeError, ValueError):
        about = "(unreadable)"
    return f"{event['sequence']:>7}  {event['user']:<8}  {event['type']:<22}  {about}"
