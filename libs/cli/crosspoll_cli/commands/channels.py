"""channel, and its commands."""

import sys
import time
from contextlib import suppress
from enum import StrEnum
from typing import Annotated
from zoneinfo import ZoneInfo

import segno
import typer

from crosspoll_cli.arguments import assignments
from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, print_table, say, when
from crosspoll_client import Client, ClientError
from crosspoll_client.channels import Channel
from crosspoll_common.errors import Problem

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Send cards to a phone, a chat or a webhook.")
app.add_typer(group, name="channel")

Which = Annotated[str, typer.Argument(metavar="NAME")]

TEST_PATIENCE_SECONDS = 40


class Carrying(StrEnum):
    ROUTED = "routed"
    ALL = "all"
    NONE = "none"


@group.command()
def add(
    kind: Annotated[str, typer.Argument(metavar="KIND")],
    options: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...")] = None,
    name: Annotated[
        str | None, typer.Option(help="The kind's if left out, but `phone` for ntfy.")
    ] = None,
    carries: Annotated[
        Carrying,
        typer.Option(help="The cards routed to it, a copy of all, or only actions' calls."),
    ] = Carrying.ROUTED,
    as_json: AsJson = False,
) -> None:
    """Pair a channel, in place of any with the same name.

    `crosspoll channel add ntfy` pairs a phone. `crosspoll channel kinds` lists the others.
    """
    given = {key.replace("-", "_"): value for key, value in assignments(options or ()).items()}
    with gateway() as client:
        if sys.stdin.isatty():
            given |= _ask_for_the_rest(client, kind.lower(), given)
        before = {channel.channel for channel in client.channels()}
        paired = client.add_channel(kind.lower(), given, name=name, carries=carries)
    if as_json:
        return print_json(paired)
    name = paired.channel.channel
    say(f"{'Replaced' if name in before else 'Added'} {name} ({paired.channel.label}).")
    if paired.link:
        _print_code(paired.link)
        say(paired.link)
    for note in paired.notes:
        say(note)
    if carries != Carrying.NONE:
        say(f"`crosspoll channel test {name}` sends it a card.")


@group.command("list")
def list_channels(as_json: AsJson = False) -> None:
    """List the channels, and how each is doing."""
    with gateway() as client:
        channels, zone = client.channels(), ZoneInfo(client.me().timezone)
    if as_json:
        print_json(channels)
    elif channels:
        rows = ((c.channel, c.kind, c.label, c.carries, _health(c, zone)) for c in channels)
        print_table(["name", "kind", "to", "carries", "state"], rows)
    else:
        say("No channels yet. `crosspoll channel add ntfy` pairs a phone.")


@group.command()
def kinds(as_json: AsJson = False) -> None:
    """List the kinds of channel, and their options."""
    with gateway() as client:
        found = client.channel_kinds()
    if as_json:
        return print_json(found)
    rows = (
        (kind.kind, "\n".join((kind.summary, *(f"  {o.name}: {o.help}" for o in kind.options))))
        for kind in found
    )
    print_table(["kind", "where it sends, and its options"], rows)


@group.command()
def test(name: Which) -> None:
    """Send a channel a test card, and say whether its service took it."""
    with gateway() as client:
        channel = next((each for each in client.channels() if each.channel == name), None)
        if not channel:
            raise Problem(f"There is no channel {name!r}. `crosspoll channel list` shows them.")
        if channel.gone:
            raise Problem(f"Nothing is sent to {name}: {channel.problem}")
        _wait_until_taken(client, channel, client.send_test_card(name))
    say(f"{name} took the test card.")


@group.command()
def remove(name: Which) -> None:
    """Stop sending to a channel."""
    with gateway() as client:
        client.remove_channel(name)
    say(f"Removed {name}.")


def _ask_for_the_rest(client: Client, kind: str, given: dict[str, str]) -> dict[str, str]:
    answers = {}
    for option in (o for each in client.channel_kinds() if each.kind == kind for o in each.options):
        if option.required and option.name not in given:
            typer.echo(option.help, err=True)
            answers[option.name] = typer.prompt(option.name, hide_input=option.secret, err=True)
    return answers


def _print_code(link: str) -> None:
    with suppress(LookupError, UnicodeError):  # A terminal without blocks still gets the link.
        "█".encode(sys.stdout.encoding)
        segno.make_qr(link).terminal(compact=True, border=2)


def _wait_until_taken(client: Client, before: Channel, card_id: str) -> None:
    """The card's own `received_at` proves nothing: an open tab or a terminal sets it too."""
    name, give_up = before.channel, time.monotonic() + TEST_PATIENCE_SECONDS
    while time.monotonic() < give_up:
        try:
            card = client.card(card_id)
        except ClientError as error:
            if error.status != 404:  # The card is still on its way through the rails.
                raise
        else:
            if card.push_problem:
                raise Problem(f"The test card was not taken by {card.push_problem}")
            taken = {each.channel: each.taken_at for each in client.channels()}
            if card.received_at and taken.get(name, before.taken_at) != before.taken_at:
                return
        time.sleep(0.2)
    raise Problem(f"{name} has not been tried yet. `crosspoll channel list` shows its state.")


def _health(channel: Channel, zone: ZoneInfo) -> str:
    if channel.problem:
        return f"{'gone' if channel.gone else 'failing'}: {channel.problem}"
    return f"last used {when(channel.taken_at, zone)}" if channel.taken_at else "not used yet"
