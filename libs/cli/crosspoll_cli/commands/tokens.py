"""token list, add and revoke: the caller's own."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Annotated

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, print_table, say
from crosspoll_client.models import Credentials
from crosspoll_client.people import Token

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="List, issue and revoke your tokens.")
app.add_typer(group, name="token")


class Scope(StrEnum):
    ALL = "all"
    PLUGIN = "plugin"


ScopeOption = Annotated[
    Scope, typer.Option(help="A plugin's can only propose cards and use hooks.")
]
Days = Annotated[int | None, typer.Option(help="Let it expire after this many days.")]
TokenId = Annotated[str, typer.Argument(metavar="ID", help="As the list shows it.")]


@group.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List the tokens that act as you, your devices' and sources' included."""
    with gateway() as client:
        print_tokens(client.tokens(), as_json)


@group.command()
def add(
    name: Annotated[str, typer.Argument(help="What it is for, such as a plugin's name.")],
    scope: ScopeOption = Scope.ALL,
    days: Days = None,
    as_json: AsJson = False,
) -> None:
    """Issue a token, and show it this once."""
    with gateway() as client:
        print_credentials(client.issue_token(name=name, scope=scope, days=days), as_json)


@group.command()
def revoke(token_id: TokenId) -> None:
    """Stop a token from working."""
    with gateway() as client:
        client.revoke_token(token_id)
    say("Revoked.")


def print_credentials(credentials: Credentials, as_json: bool) -> None:
    if as_json:
        print_json(credentials)
    else:
        say(f"Shown this once, for {credentials.user}:\nCROSSPOLL_TOKEN={credentials.token}")
        warn_of_expiry(credentials.expires_at)


def warn_of_expiry(expires_at: datetime | None) -> None:
    """Or one that ends with the token that asked for it would stop working without a word."""
    if expires_at:
        typer.echo(f"It expires on {day(expires_at)}.", err=True)


def print_tokens(tokens: Sequence[Token], as_json: bool) -> None:
    def row(token: Token) -> list[str]:
        expires = day(token.expires_at) if token.expires_at else "never"
        return [token.id, token.scope, day(token.issued_at), expires, token.name]

    if as_json:
        print_json(tokens)
    elif tokens:
        print_table(["id", "scope", "issued", "expires", "name"], map(row, tokens))
    else:
        say("No tokens.")


def day(instant: datetime) -> str:
    return instant.astimezone().date().isoformat()
