"""The entry point. It imports only the command that is run, so that `--help` answers at once."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from crosspoll_common.errors import Problem

# Panel, then command: its module under `commands`, and its line in the help.
COMMANDS = {
    "Run": {
        "up": ("running", "Run everything on this machine, servers included."),
        "serve": ("running", "Run one service, against servers that are configured."),
        "service": ("autostart", "Start crosspoll at login, or stop doing so."),
    },
    "Use": {
        "open": ("browser", "Sign in to the web app."),
        "source": ("sources", "Add, list, sync and remove what crosspoll watches."),
        "import": ("importing", "Learn from past activity or locations."),
        "did": ("learned", "Record something that you did."),
        "routines": ("learned", "List your routines, and pause or forget one."),
        "places": ("learned", "List your places, and name them."),
        "watch": ("markets", "Get a card when a share's price moves a lot."),
        "forecasts": ("markets", "Show the price ranges that you were given, and how many held."),
        "model": ("model", "Show whether your model works, and what it has cost."),
        "settings": ("settings", "Show and change your settings."),
        "channel": ("channels", "Send cards to a phone, a chat or a webhook."),
        "device": ("devices", "Give a device its own credentials, or revoke them."),
        "actions": ("actions", "List what cards can run, and allow it."),
        "token": ("tokens", "List, issue and revoke your tokens, such as a plugin's."),
        "me": ("account", "Export all that is held about you, or erase it."),
        "ask": ("cases", "Answer a question, with a quote from a source for each sentence."),
        "cases": ("cases", "List the questions that you asked, and the briefs."),
        "case": ("cases", "Reread, search, rate, edit or delete one of them."),
        "simulation": ("simulations", "Play a question forward, and ask about the report."),
        "knowledge": ("knowledge", "Add, search and remove the documents that answers can cite."),
        "listen": ("listening", "Show cards as they arrive."),
        "cards": ("cards", "List the cards that were sent, or held back."),
        "answer": ("cards", "Accept, dismiss, put off or edit a card."),
        "want": ("cards", "Say that you would have wanted a card that was held back."),
        "why": ("why", "Explain a card, or a silence."),
        "mutes": ("settings", "List the topics that you muted, and undo one."),
    },
    "Teach": {
        "accuracy": ("accuracy", "Show how right the cards have been, and what was adjusted."),
        "intel": ("intel", "Your tastes, workflows and trust: see them, and use them in a plugin."),
        "learning": ("learning", "See and steer what is learned while you are away."),
        "export": ("exporting", "Write your answers as preference data."),
        "twin": ("twin", "Train your twin on your answers, serve it, or roll it back."),
    },
    "Try, without servers": {
        "agenda": ("offline", "Show how a calendar is read."),
        "preview": ("offline", "Show the cards that some files would give."),
        "backtest": ("backtest", "Measure how well routines are predicted on a log."),
        "pack": ("packs", "List the domain packs, and run one on JSON lines."),
    },
    "Operate": {
        "status": ("health", "Show each service's lag."),
        "doctor": ("health", "Look for anything wrong, and say what to do about it."),
        "events": ("events", "Follow, export and import the log."),
        "replay": ("replay", "Check or rebuild the projections, or ask what if."),
        "parked": ("parked", "List, retry and skip events that a service could not handle."),
        "backup": ("backups", "Save the log to a file."),
        "restore": ("backups", "Bring a backup into an empty stack."),
        "expire": ("backups", "Apply retention now. It also runs by itself."),
        "user": ("users", "Add, disable and erase users."),
    },
}


def main() -> None:
    # What is imported lasts as long as the process: searching it for garbage is wasted.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A locale may lack a letter of someone's title.
    try:
        _app(sys.argv[1] if len(sys.argv) > 1 else "")(prog_name="crosspoll")
    except Problem as problem:
        print(f"crosspoll: {problem}", file=sys.stderr)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # As in `crosspoll events export | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _app(wanted: str) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for panel, commands in COMMANDS.items():
        for name, (module, summary) in commands.items():
            if name == wanted:
                app.add_typer(import_module(f"crosspoll_cli.commands.{module}").app)
            else:
                app.command(name, help=summary, rich_help_panel=panel)(lambda: None)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(import_module("importlib.metadata").version("crosspoll"))
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """A self-hosted assistant that speaks first."""
