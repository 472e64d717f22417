"""learning trust list and reset."""

from typing import Annotated
from urllib.parse import urlsplit

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, print_table, say
from crosspoll_client import Client
from crosspoll_common.errors import Problem

app = typer.Typer()
group = typer.Typer(help="Show how far each site is believed, or wipe its record.")
app.add_typer(group, name="trust")


@group.callback(invoke_without_command=True)
def by_default(context: typer.Context, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        list_sites(as_json)


@group.command("list")
def list_sites(as_json: AsJson = False) -> None:
    """List the sites that have been checked, the least trusted first."""
    with gateway() as client:
        _show(client, as_json)


@group.command()
def reset(
    site: Annotated[str | None, typer.Argument(help="Such as example.com.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every site.")] = False,
    as_json: AsJson = False,
) -> None:
    """Let a site start afresh."""
    if bool(site) == every:
        raise Problem("Name one site, or give --all.")
    with gateway() as client:
        client.reset_trust(_host_in(site) if site else None)
        _show(client, as_json)


def _host_in(typed: str) -> str:
    try:
        return urlsplit(typed if "//" in typed else f"//{typed}").hostname or typed
    except ValueError:
        return typed


def _show(client: Client, as_json: bool) -> None:
    records = client.site_records()
    if as_json:
        print_json(records)
    elif records:
        rows = ((r.category, f"{r.score:.2f}", r.verifications, r.site) for r in records)
        print_table(("category", "score", "checks", "site"), rows)
    else:
        say("No site has a record. One is checked when an answer finds others on the same claim.")
