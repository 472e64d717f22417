"""learning interests add, list and remove."""

from collections.abc import Sequence
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, print_table, say, when
from crosspoll_client.interests import Interest
from crosspoll_common.errors import Problem
from crosspoll_events.ingestion import InterestKind

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Choose what is read for you while you are away.")
app.add_typer(group, name="interests")

_NEXT_RUN = "To gather now: crosspoll learning run ingestion"


@group.command()
def add(
    words: Annotated[
        list[str], typer.Argument(metavar="TOPIC|URL", help="A topic, a feed or a page.")
    ],
    kind: Annotated[InterestKind | None, typer.Option(help="If it is taken wrongly.")] = None,
    local_only: Annotated[
        bool | None,
        typer.Option("--local-only/--no-local-only", help="Keep it from hosted models."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Follow a topic, an RSS or Atom feed, or a page."""
    if words[1:] and any("://" in word for word in words):
        raise Problem("Give one address at a time, with nothing beside it.")
    with gateway() as client:
        added = client.add_interest(" ".join(words), kind=kind, local_only=local_only)
    if as_json:
        return print_json(added)
    say(f"Following the {added.kind} {_name(added)}.")
    if added.kind == "page":
        say("Its address will be shown wherever it is cited.")
    say(added.problem or _NEXT_RUN)


@group.command("list")
def list_interests(as_json: AsJson = False) -> None:
    """List what is followed: what you chose, watch and have asked about."""
    with gateway() as client:
        interests = client.interests()
        if as_json:
            return print_json(interests)
        zone = ZoneInfo(client.me().timezone)
    if not interests:
        return say("Nothing is followed. Try: crosspoll learning interests add TOPIC|URL")
    print_table(["id", "kind", "from", "checked", "interest"], (_row(i, zone) for i in interests))


@group.command()
def remove(
    words: Annotated[list[str], typer.Argument(metavar="ID|NAME", help="As the list shows it.")],
    as_json: AsJson = False,
) -> None:
    """Stop following something, for good. What was gathered on it stays."""
    with gateway() as client:
        interest = _named(" ".join(words), client.interests())
        client.remove_interest(interest.id)
    if as_json:
        return print_json(interest)
    say(f"No longer following the {interest.kind} {_name(interest)}.")


def _named(name: str, interests: Sequence[Interest]) -> Interest:
    found = [
        each
        for each in interests
        if name.casefold() in map(str.casefold, filter(None, (each.id, each.label, each.title)))
    ]
    if len(found) != 1:
        how_many = "More than one interest is" if found else "No interest is"
        raise Problem(
            f"{how_many} called that. Give an id from `crosspoll learning interests list`."
        )
    return found[0]


def _name(interest: Interest) -> str:
    if interest.title in ("", interest.label):
        return f"“{interest.label}”"
    return f"“{interest.title}” at {interest.label}"


def _row(interest: Interest, zone: ZoneInfo) -> Sequence[object]:
    checked = when(interest.checked_at, zone) if interest.checked_at else "not yet"
    name = _name(interest) + (", local only" if interest.local_only else "")
    lines = filter(None, (name, interest.problem))
    return interest.id, interest.kind, interest.origin, checked, "\n".join(lines)
