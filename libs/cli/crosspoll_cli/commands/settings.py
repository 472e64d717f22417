"""settings and mutes."""

import json
from collections.abc import Iterable
from typing import Annotated

import typer

from crosspoll_cli.arguments import assignments
from crosspoll_cli.commands.model import health_line
from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, print_table, say, when
from crosspoll_client.models import UserSettings

app = typer.Typer()
settings = typer.Typer(invoke_without_command=True)
mutes = typer.Typer(invoke_without_command=True)
app.add_typer(settings, name="settings")
app.add_typer(mutes, name="mutes")


@settings.callback()
def show(context: typer.Context, as_json: AsJson = False) -> None:
    """Show and change your settings. A star marks those that you have set."""
    if not context.invoked_subcommand:
        with gateway() as client:
            current = client.settings()
        _print(current, current.values, as_json)


@settings.command("set")
def set_values(
    pairs: Annotated[list[str], typer.Argument(metavar="KEY=VALUE...")], as_json: AsJson = False
) -> None:
    """Change settings, such as timezone=Europe/Berlin or delivery.quiet_hours=22:00-07:00."""
    values = assignments(pairs)
    with gateway() as client:
        changed = client.change_settings(values)
        _print(changed, values, as_json)
        if not as_json and any(key.endswith(".model") for key in values):
            for health in client.check_models():
                say(health_line(health))


@settings.command()
def reset(
    keys: Annotated[list[str], typer.Argument(metavar="KEY...")], as_json: AsJson = False
) -> None:
    """Put settings back to their defaults."""
    with gateway() as client:
        _print(client.change_settings({}, reset=keys), keys, as_json)


@mutes.callback()
def list_mutes(context: typer.Context, as_json: AsJson = False) -> None:
    """List the topics that you muted with `dismiss --reason never_again`, and undo one."""
    if context.invoked_subcommand:
        return
    with gateway() as client:
        found = client.mutes()
    if as_json:
        print_json(found)
    elif found:
        print_table(
            ["topic", "since", "card"], ((m.topic_key, when(m.since, None), m.title) for m in found)
        )
    else:
        say("Nothing is muted.")


@mutes.command()
def undo(topic: str) -> None:
    """Let a muted topic speak again."""
    with gateway() as client:
        client.unmute(topic)
    say(f"{topic} is no longer muted.")


def _print(current: UserSettings, names: Iterable[str], as_json: bool) -> None:
    if as_json:
        return print_json(current.values)
    wanted = tuple(f"{name.lower().removeprefix('crosspoll.')}." for name in names)
    for key, value in current.values.items():
        if f"{key}.".startswith(wanted):
            say(f"{key}={_as_typed(value)}{' *' if key in current.chosen else ''}")


def _as_typed(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list):
        return ",".join(value)
    return value if isinstance(value, str) else json.dumps(value)
