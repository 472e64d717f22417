"""source, and its commands."""

import hashlib
import os
import re
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote, urlsplit

import typer

from crosspoll_cli.arguments import assignments, validated
from crosspoll_cli.commands.tokens import warn_of_expiry
from crosspoll_cli.connecting import gather
from crosspoll_cli.connection import gateway, is_remote
from crosspoll_cli.output import AsJson, print_json, print_table, say, when
from crosspoll_client import Client, Source
from crosspoll_client.models import NewPushSource
from crosspoll_collector.connectors.connector import connector_names, load_connector
from crosspoll_collector.fetch import read_file
from crosspoll_common.errors import Problem

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Add, list, sync and remove what crosspoll watches.")
app.add_typer(group, name="source")

Which = Annotated[str, typer.Argument(metavar="SOURCE", help="Its id or its name.")]
LocalOnly = Annotated[bool, typer.Option("--local-only", help="Keep it from hosted models.")]

SEE_KINDS = "`crosspoll source kinds` lists them."
UNCOUNTED = {"location": "it is asked where you are", "weather": "the next 12 hours"}
PUSHED = {
    "owntracks": "Your position, sent by the OwnTracks app.",
    "push": "Anything that Shortcuts, Home Assistant or a script sends.",
}


@group.command()
def add(
    location: Annotated[str, typer.Argument(metavar="PATH_OR_URL_OR_KIND")],
    options: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...")] = None,
    local_only: LocalOnly = False,
    as_json: AsJson = False,
) -> None:
    """Read a calendar or todo.txt file, a feed or a service now, and keep it in sync.

    `crosspoll source kinds` lists the services. To a remote stack a file is uploaded: add it
    again when it changes.
    """
    location, kind = location.strip().strip("<>"), location.lower()
    if location.startswith("file://"):
        location = unquote(urlsplit(location).path)
    with gateway() as client:
        before = {source.id for source in client.sources()}
        if kind in PUSHED:
            return _add_pushed(client, kind, assignments(options or ()), local_only, as_json)
        if kind in connector_names():
            source = _connect(client, kind, assignments(options or ()), local_only)
        elif options:
            raise Problem(f"{location} is no kind of source, so it takes no options. {SEE_KINDS}")
        elif re.match(r"[a-z]+://", location, re.IGNORECASE):
            source = client.add_source(url=location, local_only=local_only)
        else:
            source = _add_file(client, Path(location).expanduser().absolute(), local_only)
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


@group.command()
def kinds() -> None:
    """List the services that can be added, with their options."""
    rows = {
        kind: f"{summary}\n  name: What to call it, if you have several."
        for kind, summary in PUSHED.items()
    }
    for kind in connector_names():
        try:
            connector = load_connector(kind)
            fields = connector.options.model_fields.items()
            options = (f"  {name}: {' '.join((f.description or '').split())}" for name, f in fields)
            rows[kind] = "\n".join((connector.summary, *options))
        except Problem as problem:
            rows[kind] = str(problem)
    print_table(["kind", "what it reads, and its options"], sorted(rows.items()))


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
def sync(
    which: Annotated[str | None, typer.Argument(metavar="SOURCE")] = None, as_json: AsJson = False
) -> None:
    """Read one source now, or all of them."""
    with gateway() as client:
        chosen = [_find(client, which)] if which else client.sources()
        synced = (client.sync_source(source.id) for source in chosen)
        if as_json:
            return print_json(list(synced))
        for source in synced:
            say(f"{_name(source)}: {_holdings(source)}.")


@group.command("local-only")
def keep_local(which: Which, as_json: AsJson = False) -> None:
    """Keep a source, and all that was learned from it, from hosted models."""
    with gateway() as client:
        source = client.share_source(_find(client, which).id, local_only=True)
    if as_json:
        return print_json(source)
    say(f"Hosted models no longer see {_name(source)}.")


@group.command()
def share(which: Which, as_json: AsJson = False) -> None:
    """Undo `local-only`."""
    with gateway() as client:
        source = client.share_source(_find(client, which).id, local_only=False)
    if as_json:
        return print_json(source)
    say(f"Hosted models may see {_name(source)}.")


@group.command()
def remove(which: Which) -> None:
    """Stop reading a source, and withdraw its cards."""
    with gateway() as client:
        source = _find(client, which)
        client.remove_source(source.id)
    say(f"Removed {_name(source)}.")


def _connect(client: Client, kind: str, typed: dict[str, str], local_only: bool) -> Source:
    connector = load_connector(kind)
    options = gather(connector, typed)
    key = connector.identity(options)
    return client.connect_source(kind, options.as_text(), key=key, local_only=local_only)


def _add_pushed(
    client: Client, kind: str, typed: dict[str, str], local_only: bool, as_json: bool
) -> None:
    name = typed.pop("name", "OwnTracks" if kind == "owntracks" else "pushed")
    if typed:
        raise Problem(f"There is no option {next(iter(typed))!r}. The only one is name.")
    name = validated(NewPushSource, name=name).name
    added = client.add_push_source(name, local_only=local_only)
    url = f"{client.url}/v1/{'owntracks' if kind == 'owntracks' else 'observations'}"
    if as_json:
        return print_json(dict(added) | {"url": url})
    say(f"Added {name}. Its token can only push, and is shown this once.")
    if kind == "owntracks":
        say(f"In OwnTracks, choose HTTP mode and set:\n  URL       {url}")
        say(f"  UserID    {client.me().user}\n  Password  {added.token}")
    else:
        say(f"curl {url} -H 'Authorization: Bearer {added.token}' \\")
        say("""  --json '{"type": "activity", "action": "check email"}'""")
    if urlsplit(url).hostname == "127.0.0.1":
        say("Only this machine can reach that address. For a phone, see docs/pushing.md.")
    warn_of_expiry(added.expires_at)


def _add_file(client: Client, path: Path, local_only: bool) -> Source:
    if not (path.exists() or path.suffix):
        raise Problem(f"{path.name} is neither a file here nor a kind of source. {SEE_KINDS}")
    content = read_file(path)
    if not is_remote() and client.me().may_add_paths:
        return client.add_source(path=str(path), local_only=local_only)
    # Many files are called basic.ics or todo.txt, so the name alone would replace the wrong one.
    key = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    return client.upload_source(path.name, content, key=key, local_only=local_only)


def _find(client: Client, which: str) -> Source:
    match [
        s
        for s in client.sources()
        if which.casefold() in (s.id, s.label.casefold(), s.title.casefold())
    ]:
        case [source]:
            return source
        case []:
            raise Problem(f"There is no source {which!r}. `crosspoll source list` shows them.")
    raise Problem(f"Several sources are named {which!r}. Give the id from `crosspoll source list`.")


def _name(source: Source) -> str:
    return source.title or source.label


def _holdings(source: Source) -> str:
    usual = {"calendar": "event", "todo": "task", "reviews": "review", "conversation": "message"}
    counts = {
        "event": source.events,
        "task": source.tasks,
        "review": source.reviews,
        "message": source.messages,
    }
    held = {noun: count for noun, count in counts.items() if count}
    if not held and source.kind in usual:
        held = {usual[source.kind]: 0}
    window = {"event": " from last week to two weeks ahead"} if source.via != "push" else {}
    parts = (f"{n} {noun}{'s' * (n != 1)}{window.get(noun, '')}" for noun, n in held.items())
    if source.via == "push":
        return ", and ".join(parts) or "it reports by itself"
    return ", and ".join(parts) or UNCOUNTED.get(source.kind, source.kind)


def _health(source: Source) -> str:
    state = f"failing: {source.problem}" if source.problem else _holdings(source)
    return "\n".join((state + " (local only)" * source.local_only, *source.warnings))
