"""learning."""

from collections.abc import Iterator
from datetime import tzinfo
from textwrap import indent
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from crosspoll_cli.commands import experience, interests, prompts, trust
from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, say, when
from crosspoll_client.learning import LearningRun, LearningTaskStatus
from crosspoll_common.errors import Problem
from crosspoll_events.learning import LearningTask
from crosspoll_events.scheduling import TASKS
from crosspoll_events.spending import dollars

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="See and steer what is learned while you are away.")
app.add_typer(group, name="learning")
for part in (interests, trust, experience, prompts):
    group.add_typer(part.app)

_NOT_STEERING = (
    "learning.steer is off, so trust, experience, skills and prompts have no say in an answer."
)
_NEEDS = {"ingestion": "a feed, a page or a searchable topic", "cleanup": "something in the store"}


@group.command()
def status(as_json: AsJson = False) -> None:
    """Show each task's last run and its next, what was skipped and why, and today's spend."""
    with gateway() as client:
        found = client.learning_status()
        if as_json:
            return print_json(found)
        zone = ZoneInfo(client.me().timezone)
    for each in found.tasks:
        say(f"{each.task}, every {_interval(each.every_hours)}")
        say(indent("\n".join(_standing(each, found.enabled, zone)), "  "))
    spent, budget = (round(usd * 1e6) for usd in (found.today.spent_usd, found.today.budget_usd))
    say(f"\nToday learning has spent {dollars(spent)} of {dollars(budget)}.")
    if not found.enabled:
        say("learning.enabled is off, so a task runs only by `crosspoll learning run`.")
    if not found.steer:
        say(_NOT_STEERING)


@group.command()
def run(
    tasks: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TASK]...", help=f"{', '.join(TASKS)}. Without any, all."),
    ] = None,
    wait: Annotated[bool, typer.Option(help="Stay until they have ended.")] = True,
    as_json: AsJson = False,
) -> None:
    """Run tasks now, whatever the safeguards say, and show what changed. The budget holds."""
    wanted, ended = [_task(name) for name in tasks or ()], []
    with gateway() as client:
        started = client.start_learning(*wanted)
        if not wait:
            hint = "Started. Follow it with `crosspoll learning status`."
            return print_json(started) if as_json else say(hint)
        if all(each.status == "waiting" for each in started) and not as_json:
            typer.echo("Waiting for the run in progress. Ctrl-C leaves yours queued.", err=True)
        for each in client.await_learning(started):
            ended.append(each)
            if not as_json:
                _print_run(f"{each.task}: {_result(each)}", each)
    if as_json:
        print_json(ended)
    if failed := [each.task for each in ended if each.problem]:
        names = " ".join(failed)
        raise Problem(f"Not every task worked. Try again with `crosspoll learning run {names}`.")


@group.command()
def insights(as_json: AsJson = False) -> None:
    """Show what was learned and is in force, how to undo it, and what recent runs changed."""
    with gateway() as client:
        found = client.learning_insights()
        if as_json:
            return print_json(found)
        zone = ZoneInfo(client.me().timezone)
    if not found.steer:
        say(f"{_NOT_STEERING}\n")
    say("In force" if found.in_force else "Nothing learned is in force yet.")
    for insight in found.in_force:
        say(f"  {insight.kind}: {insight.text}")
        if insight.undo:
            say(f"    Undo: {insight.undo}")
    say("\nRecent changes" if found.recent else "No recent run has changed anything.")
    for each in found.recent:
        _print_run(f"{when(each.time, zone)}, {each.task}", each, margin="  ")


def _task(name: str) -> LearningTask:
    for task in TASKS:
        if task == name.lower().replace("-", ""):
            return task
    raise Problem(f"There is no task {name!r}. Choose among {', '.join(TASKS)}.")


def _standing(task: LearningTaskStatus, enabled: bool, zone: tzinfo) -> Iterator[str]:
    if not (last := task.last_run):
        yield "Last: never."
    elif last.is_open:
        yield f"{last.status.capitalize()} since {when(last.time, zone)}."
        return
    else:
        yield f"Last: {when(last.time, zone)}, {_result(last)}. {last.problem or last.note}".strip()
    if skip := task.skipped:
        again = f", {skip.times} times in a row" * (skip.times > 1)
        yield f"Skipped: {when(skip.time, zone)}{again}. {skip.explanation}"
    if task.next_at:
        yield f"Next: {when(task.next_at, zone)}."
    elif enabled:
        yield f"Next: once there is {_NEEDS.get(task.task, 'an answered question')}."


def _print_run(heading: str, ended: LearningRun, margin: str = "") -> None:
    details = [*(f"- {change}" for change in ended.changes), ended.note, ended.problem]
    say(indent("\n  ".join(filter(None, (heading, *details))), margin))


def _result(ended: LearningRun) -> str:
    if ended.problem:
        return "failed"
    return {0: "nothing changed", 1: "1 change"}.get(n := len(ended.changes), f"{n} changes")


def _interval(hours: int) -> str:
    count, unit = (hours, "hour") if hours % 24 else (hours // 24, "day")
    return unit if count == 1 else f"{count} {unit}s"
