"""learning prompts."""

from typing import Annotated

import typer

from crosspoll_cli.arguments import validated
from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, print_table, say
from crosspoll_client import Client
from crosspoll_client.prompts import NewPromptVersion, PromptVersion
from crosspoll_events.prompts import PromptName

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="See and change what your models are told.")
app.add_typer(group, name="prompts")

Name = Annotated[PromptName, typer.Argument(help="The prompt.")]
Version = Annotated[int, typer.Argument(min=1, help="Its version. The built-in one is 1.")]

_AUTHORS = {"built_in": "built in", "model": "by a model", "person": "by you"}
_MARKS = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}


@group.command("list")
def list_versions(
    name: Annotated[PromptName | None, typer.Argument(help="Only this prompt's.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the versions, each with its status and its record."""
    with gateway() as client:
        found = client.prompt_versions(name)
    if as_json:
        return print_json(found)
    print_table(
        ["prompt", "version", "status", "written", "record"],
        [(e.prompt_name, e.version, _status(e), _AUTHORS[e.author], _record(e)) for e in found],
    )


@group.command()
def show(
    name: Name,
    version: Annotated[int | None, typer.Argument(min=1, help="Or the one in use.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a version's guidance."""
    with gateway() as client:
        found = client.prompt_version(name, version) if version else _in_use(client, name)
    _print(found, as_json, f"\n{found.guidance}")


@group.command()
def compare(
    name: Name,
    version: Version,
    old: Annotated[int | None, typer.Option("--with", min=1, help="Or the one in use.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what a version takes out and puts in."""
    with gateway() as client:
        found = client.compare_prompts(name, version, old)
    if as_json:
        return print_json(found)
    merged = " ".join(_MARKS[each.change].format(each.text) for each in found.passages)
    say(f"- {_heading(found.old)}\n+ {_heading(found.new)}\n\n{merged}")


@group.command()
def edit(
    name: Name,
    guidance: Annotated[str, typer.Argument(help="The whole of the new text.")],
    as_json: AsJson = False,
) -> None:
    """Add a version of your own, as a draft."""
    given = validated(NewPromptVersion, guidance=guidance)
    with gateway() as client:
        added = client.edit_prompt(name, given.guidance)
    command = f"crosspoll learning prompts {{}} {name} {added.version}"
    hint = (
        f"Test it with `{command.format('trial')}`, or use it with `{command.format('promote')}`."
    )
    _print(added, as_json, hint)


@group.command()
def trial(name: Name, version: Version, as_json: AsJson = False) -> None:
    """Have a version tested against the one in use."""
    with gateway() as client:
        tried = client.try_prompt(name, version)
    _print(tried, as_json, "It is tested in the next run, or by `crosspoll learning run prompts`.")


@group.command()
def promote(name: Name, version: Version, as_json: AsJson = False) -> None:
    """Use a version from the next question on."""
    with gateway() as client:
        _print(client.promote_prompt(name, version), as_json)


@group.command()
def rollback(name: Name, as_json: AsJson = False) -> None:
    """Go back to the version that was in use before."""
    with gateway() as client:
        _print(client.roll_back_prompt(name), as_json)


def _in_use(client: Client, name: PromptName) -> PromptVersion:
    return next(each for each in client.prompt_versions(name) if each.status == "active")


def _print(version: PromptVersion, as_json: bool, more: str = "") -> None:
    if as_json:
        return print_json(version)
    say("\n".join(filter(None, (_heading(version), version.reason, more))))


def _heading(version: PromptVersion) -> str:
    title = f"Version {version.version} of the {version.prompt_name} prompt"
    parts = (_status(version), _AUTHORS[version.author], _record(version))
    return f"{title}: {', '.join(filter(None, parts))}."


def _status(version: PromptVersion) -> str:
    return version.status.replace("_", " ")


def _record(version: PromptVersion) -> str:
    if version.win_rate is None:
        return ""
    won = f"won {version.win_count} of {version.test_count} ({version.win_rate:.0%})"
    return f"{won} against version {version.against}, with {version.tie_count} tied"
