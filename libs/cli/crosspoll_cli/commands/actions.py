"""actions."""

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, print_table, say
from crosspoll_client.actions import Command

app = typer.Typer()
group = typer.Typer()
app.add_typer(group, name="actions")


@group.callback(invoke_without_command=True)
def list_commands(context: typer.Context, as_json: AsJson = False) -> None:
    """List what cards can run. Each asks first, unless you allow it."""
    if context.invoked_subcommand:
        return None
    with gateway() as client:
        commands = client.commands()
    if as_json:
        return print_json(commands)
    print_table(["command", "runs", "what it does"], map(_row, commands))


@group.command()
def allow(command: str, as_json: AsJson = False) -> None:
    """Let a near-certain card run it unasked. You are told each time."""
    with gateway() as client:
        permitted = client.permit(command, unasked=True)
    if as_json:
        return print_json(permitted)
    if permitted.approved:
        say(f"{command} may now run unasked. Undoing a run takes that back.")
    else:
        say(f"{command} is allowed, but preferences.autonomy_cap holds it at {permitted.level}.")


@group.command()
def ask(command: str, as_json: AsJson = False) -> None:
    """Undo `allow`."""
    with gateway() as client:
        permitted = client.permit(command, unasked=False)
    if as_json:
        return print_json(permitted)
    say(f"{command} runs only when you accept its card.")


def _row(command: Command) -> tuple[str, str, str]:
    arguments = ", ".join(command.arguments.get("properties", ()))
    unasked = "silently" if command.level == "silent" else "unasked"
    runs = unasked if command.allowed and command.approved else "on a yes"
    return command.command, runs, f"{command.summary} ({arguments})"
