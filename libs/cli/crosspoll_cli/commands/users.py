"""user add and token."""

from typing import Annotated

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, say
from crosspoll_client.models import Credentials

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Add users and issue their tokens.")
app.add_typer(group, name="user")

Name = Annotated[str, typer.Argument(help="Lower-case letters, digits, - and _.")]


@group.command()
def add(
    name: Name,
    operator: Annotated[
        bool, typer.Option("--operator", help="They may do all that you may.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Add a user, and show their first token."""
    with gateway() as client:
        _print(client.add_user(name, operator=operator), as_json)


@group.command()
def token(name: Name, as_json: AsJson = False) -> None:
    """Issue another token for a user."""
    with gateway() as client:
        _print(client.issue_token(name), as_json)


def _print(credentials: Credentials, as_json: bool) -> None:
    if as_json:
        print_json(credentials)
    else:
        say(f"Shown this once, for {credentials.user}:\nCROSSPOLL_TOKEN={credentials.token}")
