"""learning experience; learning skills list, show, retire and restore."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, print_table, say
from crosspoll_client.experience import Experience
from crosspoll_events.experience import Skill

app = typer.Typer()
skills = typer.Typer(no_args_is_help=True, help="See, retire and restore what good cases taught.")
app.add_typer(skills, name="skills")

SkillId = Annotated[str, typer.Argument(metavar="ID", help="The code at its end is enough.")]
Reset = Annotated[
    bool, typer.Option("--reset", help="Let earlier cases count no longer. Every skill goes too.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before a reset.")]


@app.command()
def experience(reset: Reset = False, yes: Yes = False, as_json: AsJson = False) -> None:
    """Show how routes, prompts and models have fared in your cases."""
    if reset and not yes and sys.stdin.isatty():
        typer.confirm("Forget all experience and every skill?", abort=True, err=True)
    with gateway() as client:
        if reset:
            client.reset_experience()
        found = client.experience()
    if as_json:
        print_json(found)
    elif reset:
        say("Only cases from now on count. Your earlier cases are kept.")
    elif found.routes or any(each.tally.cases for each in found.providers):
        _print_experience(found)
    else:
        say("Nothing yet. Ask and rate some questions, then: crosspoll learning run patterns")


@skills.command("list")
def list_skills(as_json: AsJson = False) -> None:
    """List your skills, with the retired ones."""
    with gateway() as client:
        found = client.skills()
    if as_json:
        return print_json(found)
    if not found:
        return say("No skills yet. One takes five good cases on a subject.")
    rows = ((s.id, s.status, s.use_count, _success(s), _gist(s)) for s in found)
    print_table(["id", "status", "uses", "success", "skill"], rows)


@skills.command()
def show(skill_id: SkillId, as_json: AsJson = False) -> None:
    """Show a skill, and what it rests on."""
    with gateway() as client:
        _print_skill(client.skill(skill_id), as_json)


@skills.command()
def retire(skill_id: SkillId, as_json: AsJson = False) -> None:
    """Take away a skill's say. It is not learned again."""
    with gateway() as client:
        _print_skill(client.retire_skill(skill_id), as_json)


@skills.command()
def restore(skill_id: SkillId, as_json: AsJson = False) -> None:
    """Put a retired skill back to use."""
    with gateway() as client:
        _print_skill(client.restore_skill(skill_id), as_json)


def _success(skill: Skill) -> str:
    """Until it is used, its rate is that of its validation."""
    return f"{skill.success_rate:.0%}" if skill.use_count else "-"


def _gist(skill: Skill) -> str:
    return f"On “{' '.join(skill.trigger_patterns)}” it {skill.effect}."


def _print_skill(skill: Skill, as_json: bool) -> None:
    if as_json:
        return print_json(skill)
    say(f"{skill.id} is {skill.status}{skill.reason and f': {skill.reason}'}.")
    say(_gist(skill))
    say(f"Distilled from {skill.distilled_from} cases. It held in {skill.validation} later ones.")
    if skill.use_count:
        say(f"Uses: {skill.use_count}, of which {skill.success_rate:.0%} succeeded.")


def _print_experience(found: Experience) -> None:
    say(f"{found.tally} cases succeeded.")
    _print_part(
        ["questions", "mode", "succeeded"],
        [(f"{each.complexity} {each.pack}", each.mode, each.tally) for each in found.routes],
    )
    _print_part(["prompt", "succeeded"], [(each.version, each.tally) for each in found.prompts])
    _print_part(["model", "answered"], [(each.model, each.tally) for each in found.providers])
    _print_part(
        ["pattern", "of", "succeeded"],
        [(each.type.replace("_", " "), each.name, each.tally) for each in found.patterns],
    )
    say("")
    if not found.steers:
        return say("None of it has a say, because learning.steer is off.")
    for lesson in found.lessons:
        say(f"{lesson.mode.title()} mode is taken: {lesson.grounds}.")
    if len(found.chain) > 1:
        say(f"Models are tried in the order {', '.join(found.chain)}.")


def _print_part(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        say("")
        print_table(headings, rows)
