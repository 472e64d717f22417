"""intel."""

import sys
from enum import StrEnum
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.hook_lines import EXAMPLE, read_hooks
from crosspoll_cli.output import SHORT_ID, AsJson, print_json, print_table, say, when
from crosspoll_client.intel_models import Decision
from crosspoll_common.errors import Problem
from crosspoll_events.autonomy import Level
from crosspoll_events.preferences import ANY, OWN, Preference

app = typer.Typer()
group = typer.Typer()
app.add_typer(group, name="intel")

PatternOrPlugin = Annotated[
    str, typer.Argument(metavar="ID|PLUGIN", help="A pattern's id, or the start of it.")
]
Kind = Annotated[str | None, typer.Argument(help="After a plugin: a kind of decision.")]


class Grantable(StrEnum):
    SUGGEST = "suggest"
    NOTIFY = "notify"
    SILENT = "silent"


@group.callback(invoke_without_command=True)
def _intel(context: typer.Context, as_json: AsJson = False) -> None:
    """Your tastes, workflows and trust: see them, and use them in a plugin."""
    if not context.invoked_subcommand:
        status(as_json)


@group.command()
def observe(as_json: AsJson = False) -> None:
    """Learn from hooks: JSON lines on standard input, in any order. A repeat counts once."""
    if sys.stdin.isatty():
        raise Problem(f"Pipe JSON lines into it, such as {EXAMPLE}.")
    hooks = read_hooks(sys.stdin.buffer)
    with gateway() as client:
        observed = client.observe(*hooks)
    if as_json:
        return print_json(observed)
    say(
        f"Observed {observed.new}"
        + f"; {observed.known} known already" * bool(observed.known)
        + "."
    )


@group.command()
def apply(
    plugin: str,
    command: str,
    about: Annotated[
        str, typer.Option(help="Text in which a company or contact may come up.")
    ] = "",
    notices: Annotated[bool, typer.Option(help="Print the lines that tell the person.")] = True,
    as_json: AsJson = False,
) -> None:
    """Print the instructions to inject into a command, one a line."""
    with gateway() as client:
        guidance = client.guidance(plugin, command, about=about)
    if as_json:
        return print_json(guidance)
    for line in (*(guidance.notices if notices else ()), *guidance.instructions):
        say(line)


@group.command()
def decide(plugin: str, kind: str, as_json: AsJson = False) -> None:
    """Say how far a plugin may go with a decision: ask, suggest, notify or silent."""
    with gateway() as client:
        decision = client.decide(plugin, kind)
    if as_json:
        return print_json(decision)
    say(f"{decision.level}: {decision.reason}.")


@group.command()
def status(as_json: AsJson = False) -> None:
    """Show what has been observed and learned, and what may act unasked."""
    with gateway() as client:
        found = client.intel_status()
    if as_json:
        return print_json(found)
    for heading, counts in (("Hooks", found.hooks), ("Patterns", found.patterns)):
        say(f"{heading}: {', '.join(f'{n} {name}' for name, n in counts.items()) or 'none yet'}.")
    if found.distills_with:
        spend = f"${found.spend.spent_usd:.2f} of ${found.spend.budget_usd:.2f} today"
        say(f"Distilling with {', '.join(found.distills_with)}: {spend}. {found.problem}".strip())
    else:
        say("No model distils corrections, so only what can be measured is learned.")
    say(f"Autonomy is capped at {found.cap}.")
    if found.autonomy:
        rows = ((each.plugin, each.kind, each.level, each.reason) for each in found.autonomy)
        print_table(["plugin", "kind", "level", "because"], rows)


@group.command()
def patterns(as_json: AsJson = False) -> None:
    """List your tastes and workflows, those in force first."""
    with gateway() as client:
        found = client.patterns()
    if as_json:
        print_json(found)
    elif found:
        print_table(["id", "status", "sure", "seen", "pattern"], map(_pattern_row, found))
    else:
        say("No patterns yet. They come from edits to cards, and from `crosspoll intel observe`.")


@group.command()
def memories(
    about: Annotated[str | None, typer.Argument(help="A company or a contact.")] = None,
    as_json: AsJson = False,
) -> None:
    """List what was promoted to memory: workflows, and tastes about a company or a contact."""
    with gateway() as client:
        found = client.memories(about)
    if as_json:
        print_json(found)
    elif found:
        rows = ((m.id[:SHORT_ID], m.category, m.confidence, m.content) for m in found)
        print_table(["id", "category", "sure", "memory"], rows)
    else:
        say("Nothing is remembered.")


@group.command()
def decisions(
    limit: Annotated[int, typer.Option(min=1, max=10_000)] = 50, as_json: AsJson = False
) -> None:
    """List the decisions that were made or answered, newest first."""
    with gateway() as client:
        found, zone = client.decisions(limit=limit), ZoneInfo(client.me().timezone)
    if as_json:
        print_json(found)
    elif found:
        headings = ["when", "plugin", "kind", "level", "answer", "because"]
        print_table(headings, (_decision_row(each, zone) for each in found))
    else:
        say("No decisions yet.")


@group.command()
def approve(
    what: PatternOrPlugin,
    kind: Kind = None,
    level: Annotated[
        Grantable | None,
        typer.Option(case_sensitive=False, help="For a decision. Default: notify."),
    ] = None,
    everywhere: Annotated[
        bool, typer.Option("--everywhere", help="Apply a taste to every plugin, and to cards.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Lock a pattern in, or let a plugin act on a kind of decision."""
    if (level and not kind) or (everywhere and kind):
        raise Problem("--level goes with PLUGIN KIND, and --everywhere with a pattern's id.")
    if kind:
        return _grant(what, kind, level.value if level else "notify", as_json)
    _review(what, approved=True, everywhere=everywhere, as_json=as_json)


@group.command()
def reject(what: PatternOrPlugin, kind: Kind = None, as_json: AsJson = False) -> None:
    """End a pattern for good, or drop a kind of decision to ask."""
    if kind:
        return _grant(what, kind, "ask", as_json)
    _review(what, approved=False, everywhere=False, as_json=as_json)


@group.command()
def reset(
    pattern_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Only this.")] = None,
    plugin: Annotated[str | None, typer.Option(help="Only this plugin's.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Forget tastes, workflows and autonomy, approvals included. They can be learned again."""
    if pattern_id == "" or (pattern_id and plugin):
        raise Problem("Give a pattern's id, or --plugin, or neither.")
    what = "that pattern" if pattern_id else f"all that was learned{f' of {plugin}' * bool(plugin)}"
    if not (yes or pattern_id) and sys.stdin.isatty():
        typer.confirm(f"Forget {what}?", abort=True)
    with gateway() as client:
        if pattern_id:
            client.forget_pattern(pattern_id)
        else:
            client.reset_intel(plugin)
    say(f"Forgot {what}.")


def _review(pattern_id: str, *, approved: bool, everywhere: bool, as_json: bool) -> None:
    if not pattern_id:
        raise Problem("Give a pattern's id. `crosspoll intel patterns` lists them.")
    with gateway() as client:
        pattern = client.review_pattern(pattern_id, approved=approved, everywhere=everywhere)
    if as_json:
        return print_json(pattern)
    say(f"{pattern.status.title()}: {pattern.description}.")


def _grant(plugin: str, kind: str, level: Level, as_json: bool) -> None:
    with gateway() as client:
        held = client.grant(plugin, kind, level)
    if as_json:
        return print_json(held)
    say(f"{held.plugin} {held.kind} is now at {held.level}: {held.reason}.")
    if held.level != level:
        say(f"To raise the cap: crosspoll settings set preferences.autonomy_cap={level}")


def _pattern_row(pattern: Preference) -> tuple[object, ...]:
    where = {OWN: "cards", ANY: "everywhere"}.get(pattern.plugin)
    words = pattern.description
    if not pattern.steps:
        words += f" ({where or f'{pattern.plugin} {pattern.command}'})"
    state = "replaced" if pattern.replaced_by else pattern.status
    return pattern.id[:SHORT_ID], state, f"{pattern.confidence:.0%}", pattern.observations, words


def _decision_row(each: Decision, zone: ZoneInfo) -> tuple[object, ...]:
    time = when(each.time, zone)
    return time, each.plugin, each.kind, each.level or "", each.answer or "", each.reason
