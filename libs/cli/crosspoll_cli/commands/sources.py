"""source add, list, sync and remove."""

import hashlib
import os
import re
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote, urlsplit

import typer

from crosspoll_cli.connection import gateway, is_remote
from crosspoll_cli.output import AsJson, print_json, print_table, say, when
from crosspoll_client import Client, Source
from crosspoll_collector.fetch import read_file
from crosspoll_common.errors import Problem

app = typer.Typer()
group = typer.Typer(
    no_args_is_help=True, help="Add, list, sync and remove calendars and task lists."
)
app.add_typer(group, name="source")

Which = Annotated[str, typer.Argument(metavar="SOURCE", help="Its id or its name.")]


@group.command()
def add(
    location: Annotated[str, typer.Argument(metavar="PATH_OR_URL")], as_json: AsJson = False
) -> None:
    """Read an iCalendar or todo.txt file or feed now, and keep it in sync.

    To a remote stack a file is uploaded: add it again when it changes.
    """
    location = location.strip().strip("<>")
    if location.startswith("file://"):
        location = unquote(urlsplit(location).path)
    with gateway() as client:
        before = {source.id for source in client.sources()}
        if re.match(r"[a-z]+://", location, re.IGNORECASE):
            source = client.add_source(url=location)
        else:
            source = _add_file(client, Path(location).expanduser().absolute())
        if as_json:
            return print_json(source)
        say(
            f"{'Updated' if source.id in before else 'Added'} {_name(source)}: {_holdings(source)}."
        )
        for warning in source.warnings:
            say(f"Note: {warning}")
        settings = client.settings()
    if not before and "timezone" not in settings.chosen:
        zone = settings.values["timezone"]
        say(f"Times are in {zone}. To change that: `crosspoll settings set timezone=ZONE`.")
    if source.events and not settings.values["email"]:
        say("To leave out meetings you declined: `crosspoll settings set email=YOUR_ADDRESS`.")


@group.command("list")
def list_sources(as_json: AsJson = False) -> None:
    """List the sources, and whether each can be read."""
    with gateway() as client:
        sources = client.sources()
    if as_json:
        print_json(sources)
    elif sources:
        rows = ((s.id, _name(s)[:30], when(s.checked_at, None), _health(s)) for s in sources)
        print_table(["id", "name", "checked", "state"], rows)
    else:
        say("No sources yet. `crosspoll source add PATH_OR_URL` adds one.")


@group.command()
def sync(which: Annotated[str | None, typer.Argument(metavar="SOURCE")] = None) -> None:
    """Read one source now, or all of them."""
    with gateway() as client:
        for source in [_find(client, which)] if which else client.sources():
            say(f"{_name(source)}: {_holdings(client.sync_source(source.id))}.")


@group.command()
def remove(which: Which) -> None:
    """Stop reading a source, and withdraw its cards."""
    with gateway() as client:
        source = _find(client, which)
        client.remove_source(source.id)
    say(f"Removed {_name(source)}.")


def _add_file(client: Client, path: Path) -> Source:
    content = read_file(path)
    if not is_remote() and client.me().may_add_paths:
        return client.add_source(path=str(path))
    # Many files are called basic.ics or todo.txt, so the name alone would replace the wrong one.
    key = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    return client.upload_source(path.name, content, key=key)


def _find(client: Client, which: str) -> Source:
    match [s for s in client.sources() if which in (s.id, s.label, s.title)]:
        case [source]:
            return source
        case []:
            raise Problem(f"There is no source {which!r}. `crosspoll source list` shows them.")
    raise Problem(f"Several sources are named {which!r}. Give the id from `crosspoll source list`.")


def _name(source: Source) -> str:
    return source.title or source.label


def _holdings(source: Source) -> str:
    events = f"{source.events} event{'s' * (source.events != 1)} from last week to two weeks ahead"
    tasks = f"{source.tasks} task{'s' * (source.tasks != 1)}"
    if source.kind == "todo" or (source.tasks and not source.events):
        return tasks
    return f"{events}, and {tasks}" if source.tasks else events


def _health(source: Source) -> str:
    return (
        f"failing: {source.problem}"
        if source.problem
        else "\n".join((_holdings(source), *source.warnings))
    )
