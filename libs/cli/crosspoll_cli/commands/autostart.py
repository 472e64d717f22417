"""service install, uninstall and status."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from crosspoll_cli.autostart import Launch, find_manager
from crosspoll_cli.commands.running import ConfigFile, Port, PublicUrl, checked_public_url
from crosspoll_cli.folder import Folder
from crosspoll_cli.output import AsJson, print_json, say
from crosspoll_cli.variables import add_variables, read_variables
from crosspoll_common.config import PREFIX, load_config
from crosspoll_common.errors import Problem

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Start crosspoll at login, or stop doing so.")
app.add_typer(group, name="service")

_MODEL_KEYS = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY")
_NOT_FOR_THE_FILE = {f"{PREFIX}{name}" for name in ("DATA", "CONFIG", "URL", "TOKEN")}


@group.command()
def install(
    port: Port = None,
    config_file: ConfigFile = None,
    public_url: PublicUrl = None,
    env: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Copy a variable from this shell, such as a model key."),
    ] = None,
) -> None:
    """Start `crosspoll up` now and at each login, with this shell's CROSSPOLL_* variables."""
    manager, folder = find_manager(), Folder.current()
    config_file = folder.config_file(config_file)
    load_config(config_file)  # A mistake is reported here, not in a log at the next login.
    variables, variables_file = _variables(env or ()), folder.path / "service.env"
    options = {
        "--env-file": variables_file,
        "--port": port,
        "--config": config_file and config_file.absolute(),
        "--public-url": public_url and checked_public_url(public_url),
    }
    given = (f"{name}={value}" for name, value in options.items() if value is not None)
    launch = Launch(
        command=[*_this_command(), "up", *given],
        variables={f"{PREFIX}DATA": str(folder.path), "PATH": os.environ.get("PATH", os.defpath)},
        log=folder.log.with_name("service.log"),
    )
    runs_in_a_terminal = folder.is_running() and not manager.is_running()
    try:
        folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        launch.log.parent.mkdir(exist_ok=True)
        add_variables(variables_file, variables)
        manager.install(launch)
    except OSError as error:
        raise Problem(f"{error.filename} cannot be written: {error.strerror}.") from None

    say(f"crosspoll now starts at login, by {manager.file}.\n{manager.advice}")
    if runs_in_a_terminal:
        say("It takes over once you stop the `crosspoll up` that is running.")
    say(f"Its variables, such as model keys, are in {variables_file}.")
    for key in _MODEL_KEYS:
        if os.environ.get(key) and key not in read_variables(variables_file):
            say(f"It does not have your {key}. To give it that, run this again with --env {key}")
    say("While this machine sleeps, it sends nothing.")


@group.command()
def uninstall() -> None:
    """Stop it, and start it at login no more. Your data stays."""
    manager = find_manager()
    if manager.file.exists():
        manager.uninstall()
        say("crosspoll is stopped, and no longer starts at login. Your data is untouched.")
    else:
        say("crosspoll was not set to start at login.")


@group.command()
def status(as_json: AsJson = False) -> None:
    """Say whether it starts at login, and whether it is running."""
    manager = find_manager()
    installed = manager.file.exists()
    running = installed and manager.is_running()
    if as_json:
        print_json({"installed": installed, "running": running, "file": manager.file})
    elif installed:
        state = "is running" if running else "is not running"
        say(f"crosspoll starts at login, by {manager.file}, and {state}.\n{manager.advice}")
    else:
        say("crosspoll does not start at login. To change that: crosspoll service install")


def _variables(asked_for: Sequence[str]) -> dict[str, str]:
    if not all(name.isidentifier() for name in asked_for):
        raise Problem("--env takes a variable's name alone. Export it first, then name it.")
    if missing := [name for name in asked_for if not os.environ.get(name)]:
        raise Problem(f"{missing[0]} is not set in this shell. Export it, and try again.")
    ours = {name for name in os.environ if name.startswith(PREFIX)} - _NOT_FOR_THE_FILE
    return {name: os.environ[name] for name in sorted({*ours, *asked_for})}


def _this_command() -> list[str]:
    """Links are not followed: that would lead out of the virtual environment."""
    script = Path(sys.executable).with_name("crosspoll")
    return [str(script)] if script.exists() else [sys.executable, "-m", "crosspoll_cli"]
