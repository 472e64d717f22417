"""parked list, retry and skip."""

from collections.abc import Sequence
from typing import Annotated, Literal

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, print_table, say, when
from crosspoll_client.operating import ParkedEvent
from crosspoll_common.errors import Problem

app = typer.Typer()
group = typer.Typer(
    no_args_is_help=True, help="List, retry and skip events that a service could not handle."
)
app.add_typer(group, name="parked")

Service = Annotated[str | None, typer.Option(help="Only in this service.")]
User = Annotated[str | None, typer.Option(help="Only this user's.")]


@group.command("list")
def list_parked(as_json: AsJson = False) -> None:
    """List the parked events. Each holds up one user in one service."""
    with gateway() as client:
        events = client.parked()
    if as_json:
        print_json(events)
    elif events:
        _print(events)
    else:
        say("Nothing is parked.")


@group.command()
def retry(
    sequence: Annotated[int | None, typer.Argument(help="All of them, if left out.")] = None,
    service: Service = None,
    user: User = None,
    as_json: AsJson = False,
) -> None:
    """Handle a parked event again, once its cause is mended, and then those behind it."""
    _release("retry", sequence, service, user, as_json)


@group.command()
def skip(sequence: int, service: Service = None, as_json: AsJson = False) -> None:
    """Pass over a parked event for good, and handle those behind it."""
    _release("skip", sequence, service, None, as_json)


def _release(
    how: Literal["retry", "skip"],
    sequence: int | None,
    service: str | None,
    user: str | None,
    as_json: bool,
) -> None:
    with gateway() as client:
        result = client.release_parked(how, sequence, service=service, user=user)
    if not result.released:
        raise Problem("Nothing like that is parked. `crosspoll parked list` shows what is.")
    if as_json:
        print_json(result)
    else:
        for event in result.released:
            done = "Retried" if how == "retry" else "Skipped"
            say(f"{done} event {event.sequence} of {event.user} in {event.service}.")
        if result.parked_again:
            _print(result.parked_again)
    if result.parked_again:
        raise Problem("Some are parked again. Mend the cause and retry, or skip them.")


def _print(events: Sequence[ParkedEvent]) -> None:
    rows = (
        (e.sequence, e.service, e.user, e.event_type, when(e.since, None), e.error) for e in events
    )
    print_table(["sequence", "service", "user", "type", "since", "error"], rows)
