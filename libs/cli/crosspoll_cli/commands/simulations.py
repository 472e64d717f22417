"""simulation."""

import re
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from crosspoll_cli.arguments import naming, validated
from crosspoll_cli.connection import gateway
from crosspoll_cli.output import SHORT_ID, AsJson, print_json, print_table, say, when
from crosspoll_client import Client
from crosspoll_client.simulations import (
    MAX_SEED_CHARACTERS,
    NewSimulation,
    NewSimulationMessage,
    Simulation,
)
from crosspoll_common.encoding import decode, narrow
from crosspoll_common.errors import Problem
from crosspoll_events.simulations import SimulationReport

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Play a question forward. It is not evidence.")
app.add_typer(group, name="simulation")

Id = Annotated[str, typer.Argument(metavar="ID", help="The simulation's id, or its start.")]
Wait = Annotated[bool, typer.Option("--wait", help="Follow it to its end, and show its report.")]

_CASE_ID = re.compile(r"[0-9a-fA-F-]{4,36}")
_ENGINES = {"mirofish": "MiroFish", "scenario": "the built-in scenario analysis"}
_MAX_SEED_BYTES = 4 * MAX_SEED_CHARACTERS + 4


@group.command()
def submit(
    subject: Annotated[str, typer.Argument(metavar="CASE_OR_QUESTION")],
    rounds: Annotated[
        int | None, typer.Option(help="At most. research.simulation_rounds caps it.")
    ] = None,
    seed: Annotated[str, typer.Option(help="Background, which is sent with the question.")] = "",
    seed_file: Annotated[Path | None, typer.Option(help="The same, from a text file.")] = None,
    private: Annotated[
        bool, typer.Option("--private", help="Use no outside service, and no hosted model.")
    ] = False,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Start one from a case's id, or from a question, which is researched first."""
    wanted = validated(
        NewSimulation,
        **{"case_id" if _CASE_ID.fullmatch(subject) else "question": subject},
        rounds=rounds,
        seed_text="\n\n".join(filter(None, (seed, _read(seed_file) if seed_file else ""))),
        private=private,
    )
    with gateway() as client:
        simulation = client.submit_simulation(**dict(wanted))
        if not as_json:
            say(f"Simulation {_short(simulation)}, of case {simulation.case_id[:SHORT_ID]}.")
        if wait:
            return _follow(client, simulation.id, as_json)
    if as_json:
        return print_json(simulation)
    say(f"Follow it with `crosspoll simulation status {_short(simulation)} --wait`.")


@group.command("list")
def list_simulations(
    case: Annotated[str | None, typer.Option(help="Only this case's.")] = None,
    as_json: AsJson = False,
) -> None:
    """List your simulations, newest first."""
    with gateway() as client:
        found = client.simulations(case)
        if as_json:
            return print_json(found)
        zone = ZoneInfo(client.me().timezone)
    if not found:
        return say("There are none. Start one with `crosspoll simulation submit`.")
    print_table(
        ["id", "case", "status", "when", "question"],
        [
            (
                _short(each),
                each.case_id[:SHORT_ID],
                each.status,
                when(each.time, zone),
                each.question,
            )
            for each in found
        ],
    )


@group.command()
def status(simulation_id: Id, wait: Wait = False, as_json: AsJson = False) -> None:
    """Show how far one has got."""
    with gateway() as client:
        simulation = client.simulation(simulation_id)
        if wait:
            return _follow(client, simulation.id, as_json)
    if as_json:
        return print_json(simulation)
    by = f", by {_ENGINES[simulation.engine]}" if simulation.engine else ""
    heading = f"{simulation.status.capitalize()}{by}. Case {simulation.case_id[:SHORT_ID]}."
    hint = f"Read it with `crosspoll simulation report {_short(simulation)}`."
    lines = (
        simulation.question,
        heading,
        _progress(simulation) if simulation.is_open else simulation.problem,
        simulation.notice,
        hint * (simulation.status == "completed"),
    )
    say("\n".join(filter(None, lines)))


@group.command()
def report(simulation_id: Id, as_json: AsJson = False) -> None:
    """Print its report, as Markdown."""
    with gateway() as client:
        simulation = client.simulation(simulation_id)
        written = client.simulation_report(simulation.id)
    if as_json:
        return print_json(written)
    _print_report(simulation, written)


@group.command()
def chat(
    simulation_id: Id,
    message: Annotated[str | None, typer.Argument(help="Without it, the chat so far.")] = None,
    as_json: AsJson = False,
) -> None:
    """Ask about its report."""
    with gateway() as client:
        if message is None:
            messages = client.simulation_messages(simulation_id)
            if as_json:
                return print_json(messages)
            told = [f"> {m.message}\n{m.reply or m.problem or 'No reply yet.'}" for m in messages]
            return say("\n\n".join(told) or "Nothing has been asked about it.")
        given = validated(NewSimulationMessage, message=message)
        answered = client.chat_with_simulation(simulation_id, given.message)
    if answered.problem:
        raise Problem(answered.problem)
    if as_json:
        return print_json(answered)
    say(f"{answered.reply}\n\nSimulated, not evidence.")


@group.command()
def stop(simulation_id: Id, as_json: AsJson = False) -> None:
    """Call one off. A run at MiroFish is stopped there too."""
    with gateway() as client:
        simulation = client.stop_simulation(simulation_id)
    if as_json:
        return print_json(simulation)
    is_stopped = simulation.status == "stopped"
    say("It is stopped." if is_stopped else f"It had ended already: {simulation.status}.")


def _follow(client: Client, simulation_id: str, as_json: bool) -> None:
    for simulation in client.follow_simulation(simulation_id):
        if simulation.is_open and not as_json:
            typer.echo(_progress(simulation), err=True)
    written = client.simulation_report(simulation.id)
    if as_json:
        return print_json(simulation.model_dump() | {"report": written})
    _print_report(simulation, written)


def _print_report(simulation: Simulation, written: SimulationReport) -> None:
    label = " ".join(filter(None, (written.label, simulation.notice)))
    say(f"# {simulation.question}\n\n> {label}\n\n{written.markdown}")


def _progress(simulation: Simulation) -> str:
    return f"{simulation.percent:3}%  {simulation.activity}. {simulation.problem}".rstrip()


def _short(simulation: Simulation) -> str:
    return simulation.id[:SHORT_ID]


def _read(file: Path) -> str:
    with naming(file):
        try:
            with file.open("rb") as opened:
                content = opened.read(_MAX_SEED_BYTES + 1)
        except OSError as error:
            raise Problem(f"It cannot be read: {error.strerror}.") from None
        if content.startswith((b"%PDF", b"PK\x03\x04")):
            raise Problem("It is not plain text. Add it with `crosspoll knowledge add` instead.")
        too_long = Problem(f"A seed holds at most {MAX_SEED_CHARACTERS:,} characters. Shorten it.")
        if len(content) > _MAX_SEED_BYTES:
            raise too_long
        if len(text := decode(narrow(content))) > MAX_SEED_CHARACTERS:
            raise too_long
        return text
