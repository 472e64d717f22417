"""ask, cases, and case list, search, show, rate, edit and delete."""

import sys
import textwrap
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import typer
from rich.console import Console
from rich.text import Text

from crosspoll_cli.arguments import validated
from crosspoll_cli.case_report import one_line, report, step_line
from crosspoll_cli.connection import gateway
from crosspoll_cli.output import SHORT_ID, AsJson, console, print_json, print_table, say, when
from crosspoll_client import Client
from crosspoll_client.cases import Case, CaseListing, Question
from crosspoll_events.answers import CitedAnswer, Mode
from crosspoll_events.cases import Agent

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Reread, search, rate, edit and delete cases.")
app.add_typer(group, name="case")

SHOWN_TO_PEOPLE = 20
WIDEST = 100

CaseId = Annotated[str, typer.Argument(metavar="ID", help="The case's id, or the start of it.")]
Limit = Annotated[
    int | None, typer.Option(min=1, max=1_000, help="How many: 20, or 1000 with --json.")
]


@app.command()
def ask(
    words: Annotated[list[str], typer.Argument(metavar="QUESTION", help="Up to 4,000 characters.")],
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="Use nothing from after this day or time.")
    ] = None,
    mode: Annotated[Mode | None, typer.Option(help="How much work to do.")] = None,
    pack: Annotated[str | None, typer.Option(help="The domain pack, such as finance.")] = None,
    private: Annotated[
        bool, typer.Option("--private", help="Tell no outside search, and no hosted model.")
    ] = False,
    follow: Annotated[str | None, typer.Option(metavar="CASE", help="Follow a case up.")] = None,
    agent: Annotated[Agent | None, typer.Option(help="Run one agent alone.")] = None,
    simulate: Annotated[
        bool, typer.Option("--simulate", help="Start a simulation from the answer.")
    ] = False,
    key: Annotated[
        str | None, typer.Option(help="Asking again under it gives the same case.")
    ] = None,
    no_wait: Annotated[bool, typer.Option("--no-wait", help="Only open the case.")] = False,
    as_json: AsJson = False,
) -> None:
    """Answer a question, with a quote from a source for each sentence."""
    question = validated(
        Question,
        question=" ".join(words),
        as_of=as_of,
        mode=mode,
        pack=pack,
        private=private,
        follows=follow,
        agent=agent,
        simulate=simulate,
        key=key,
    )
    with gateway() as client:
        case = client.open_case(question)
        if not no_wait:
            case = client.closed_case(case.id) if as_json else _watched(client, case)
        if as_json:
            started = client.simulations(case.id) if case.inquiry.simulate else []
            return print_json(flattened(case) | {"simulation": next(reversed(started), None)})
        _print_case(client, case)


@app.command("cases")
@group.command("list")
def list_cases(limit: Limit = None, as_json: AsJson = False) -> None:
    """List your cases, newest first."""
    _list(None, limit, "No cases yet. Open one: crosspoll ask QUESTION", as_json=as_json)


# So that -word is a word to leave out, and not an option.
@group.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
def search(words: list[str], limit: Limit = None, as_json: AsJson = False) -> None:
    """Find cases by words of the question, the answer or your edit."""
    _list(" ".join(words), limit, "No case has those words.", as_json=as_json)


@group.command()
def show(
    case_id: CaseId,
    steps: Annotated[bool, typer.Option("--steps", help="With what each step did.")] = False,
    wait: Annotated[bool, typer.Option("--wait", help="For the answer, if it is open.")] = False,
    as_json: AsJson = False,
) -> None:
    """Reread a case. With --json it is whole, with every step's result."""
    with gateway() as client:
        case = client.case(case_id)
        if wait and case.status == "open":
            case = client.closed_case(case.id) if as_json else _watched(client, case)
        if as_json:
            return print_json(case)
        console.print(Text(one_line(case.question), "bold"), end="\n\n")
        if steps:
            console.print(*map(step_line, case.steps), sep="\n", end="\n\n")
        _print_case(client, case)


@group.command()
def rate(
    case_id: CaseId,
    rating: Annotated[int, typer.Argument(min=1, max=5, help="From 1, useless, to 5.")],
    comment: Annotated[str | None, typer.Option(help="What was good or bad about it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say how good an answer was. It replaces an earlier rating."""
    with gateway() as client:
        case = client.rate_case(case_id, rating, comment or None)
    if as_json:
        return print_json(case)
    say(f"Rated {case.id[:SHORT_ID]} {case.rating} of 5.")


@group.command()
def edit(
    case_id: CaseId,
    text: Annotated[str, typer.Argument(help="What it should have said.")],
    as_json: AsJson = False,
) -> None:
    """Keep your own version of an answer. Similar edits teach crosspoll your taste."""
    with gateway() as client:
        case = client.edit_case(case_id, text)
    if as_json:
        return print_json(case)
    say(f"Kept your version of {case.id[:SHORT_ID]}.")


@group.command()
def delete(case_id: CaseId) -> None:
    """Delete a case for good, from the log too."""
    with gateway() as client:
        case = client.case(case_id)
        client.delete_case(case.id)
    say(f"Deleted: {_shortened(case.question)}")


def flattened(case: Case) -> dict[str, Any]:
    """The same keys whether or not there is an answer, so that a script need not ask."""
    answer = case.answer or CitedAnswer(summary="", confidence=0, method="none")
    alone = next((step for step in case.steps if step.step == case.inquiry.agent), None)
    return {
        "caseId": case.id,
        **answer.model_dump(mode="json"),
        "route": case.route,
        "status": case.status,
        "asOf": case.inquiry.as_of,
        "cost": case.cost,
        "result": alone and alone.result,
    }


def _watched(client: Client, case: Case) -> Case:
    errors = Console(stderr=True)
    try:
        with errors.status(Text(f"Working on case {case.id[:SHORT_ID]}…", "dim")):
            for news in client.follow_case(case.id):
                if isinstance(news, Case):
                    case = news
                else:
                    errors.print(step_line(news))
    except KeyboardInterrupt:
        print(f"The work goes on: crosspoll case show {case.id[:SHORT_ID]}", file=sys.stderr)
        raise
    errors.print()
    return case


def _print_case(client: Client, case: Case) -> None:
    simulations = client.simulations(case.id) if case.answer else []
    for number, block in enumerate(report(case, ZoneInfo(client.me().timezone), simulations)):
        console.line(min(number, 1))
        console.print(block, width=min(console.width, WIDEST))


def _list(words: str | None, limit: int | None, if_none: str, *, as_json: bool) -> None:
    with gateway() as client:
        found = client.cases(words, limit=limit or (1_000 if as_json else SHOWN_TO_PEOPLE))
        if as_json:
            print_json(found)
        elif found:
            zone = ZoneInfo(client.me().timezone)
            rows = (
                (case.id[:SHORT_ID], when(case.time, zone), _fate(case), _shortened(case.question))
                for case in found
            )
            print_table(["id", "when", "status", "question"], rows)
        else:
            say(if_none)


def _fate(case: CaseListing) -> str:
    return f"rated {case.rating}" if case.rating else case.status


def _shortened(question: str) -> str:
    first, *rest = textwrap.wrap(one_line(question), 2 * WIDEST) or [""]
    return f"{first}…" if rest else first
