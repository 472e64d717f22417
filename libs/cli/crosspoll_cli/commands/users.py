"""What an operator does with users and their tokens."""

from typing import Annotated

import typer

from crosspoll_cli.commands.account import Confirm, ask_to_confirm, print_erasure
from crosspoll_cli.commands.tokens import (
    Days,
    Scope,
    ScopeOption,
    TokenId,
    day,
    print_credentials,
    print_tokens,
)
from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, print_table, say
from crosspoll_client.people import Account, Erasure

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Add, disable and erase users, and their tokens.")
app.add_typer(group, name="user")

Name = Annotated[str, typer.Argument(help="Lower-case letters, digits, - and _.")]


@group.command("list")
def list_users(as_json: AsJson = False) -> None:
    """List the users."""

    def row(user: Account) -> list[object]:
        standing = f"disabled since {day(user.disabled_at)}" if user.disabled_at else "active"
        role = "operator" if user.operator else "user"
        return [user.name, role, day(user.added_at), user.tokens, standing]

    with gateway() as client:
        users = client.users()
    if as_json:
        print_json(users)
    else:
        print_table(["name", "role", "added", "tokens", "standing"], map(row, users))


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
        print_credentials(client.add_user(name, operator=operator), as_json)


@group.command()
def disable(name: Name) -> None:
    """Stop a user's tokens, and all that is done for them. Their data stays."""
    with gateway() as client:
        client.disable_user(name)
    say(f"Disabled {name}. `crosspoll user enable {name}` undoes it.")


@group.command()
def enable(name: Name) -> None:
    """Let a disabled user back in. What they missed is not sent."""
    with gateway() as client:
        client.enable_user(name)
    say(f"Enabled {name}.")


@group.command()
def unlink(name: Name) -> None:
    """Part a user from their identity at the OpenID provider. Their tokens still work."""
    with gateway() as client:
        client.unlink_user(name)
    say(f"Unlinked {name}. They can link another identity on the web app's Account page.")


@group.command()
def tokens(name: Name, as_json: AsJson = False) -> None:
    """List a user's tokens."""
    with gateway() as client:
        print_tokens(client.tokens(name), as_json)


@group.command()
def token(
    name: Name,
    purpose: Annotated[str, typer.Option("--name", help="What it is for.")] = "token",
    scope: ScopeOption = Scope.ALL,
    days: Days = None,
    as_json: AsJson = False,
) -> None:
    """Issue another token for a user."""
    with gateway() as client:
        print_credentials(client.issue_token(name, name=purpose, scope=scope, days=days), as_json)


@group.command()
def revoke(name: Name, token_id: TokenId) -> None:
    """Stop one of a user's tokens from working."""
    with gateway() as client:
        client.revoke_token(token_id, name)
    say("Revoked.")


@group.command()
def erase(name: Name, confirm: Confirm = None, as_json: AsJson = False) -> None:
    """Erase all that is held about a user. Not even a restore undoes it."""
    with gateway() as client:
        print_erasure(client.erase(name, confirm=confirm or ask_to_confirm(name)), as_json)


@group.command()
def erased(as_json: AsJson = False) -> None:
    """List those who were erased, and whether that has finished."""

    def row(erasure: Erasure) -> list[str]:
        waiting = f"waits for {', '.join(erasure.waiting_for)}" if erasure.waiting_for else ""
        progress = "finished" if erasure.finished else waiting or "under way"
        return [erasure.user, day(erasure.erased_at), progress]

    with gateway() as client:
        erasures = client.erasures()
    if as_json:
        print_json(erasures)
    else:
        print_table(["name", "erased", "progress"], map(row, erasures))
