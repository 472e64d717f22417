"""status and doctor."""

import shutil
from collections.abc import Iterator

import typer

from crosspoll_cli.connection import gateway, is_remote
from crosspoll_cli.folder import Folder
from crosspoll_cli.output import AsJson, print_json, print_table, say
from crosspoll_client.operating import Finding
from crosspoll_common.config import load_config
from crosspoll_common.errors import Problem

app = typer.Typer()

LITTLE_ROOM_BYTES = 500_000_000


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show each service's lag, its replicas and its parked users."""
    with gateway() as client:
        current = client.status()
    if as_json:
        return print_json(current)
    say(f"The log is at event {current.last_sequence:,}.")
    print_table(
        ["service", "checkpoint", "lag", "parked", "partitions", "replicas"],
        (
            (
                service.name,
                f"{service.checkpoint:,}",
                f"{service.lag_events:,} events, {service.lag_seconds:.1f} s",
                service.parked_users,
                f"{service.partitions_owned} of {current.partitions}",
                len(service.replicas) or "DOWN",
            )
            for service in current.services
        ),
    )


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Look for anything wrong, and say what to do about it. It changes nothing."""
    findings = [] if is_remote() else list(_examine_folder(Folder.current()))
    try:
        with gateway() as client:
            findings += client.doctor()
    except Problem as problem:
        findings.append(Finding(check="gateway", level="failure", detail=str(problem)))
    if as_json:
        print_json(findings)
    else:
        print_table(["", "check", "finding"], ((f.level, f.check, f.detail) for f in findings))
    if failed := [finding.check for finding in findings if finding.level == "failure"]:
        raise Problem(f"These checks failed: {', '.join(failed)}.")


def _examine_folder(folder: Folder) -> Iterator[Finding]:
    file = folder.config_file(None)
    try:
        load_config(file)
        yield Finding(
            check="config",
            level="ok",
            detail=str(file or "the variables are sound; no file is named, or in the data folder"),
        )
    except Problem as problem:
        yield Finding(check="config", level="failure", detail=str(problem))
    try:
        free = shutil.disk_usage(folder.path).free
        exposed = [
            p
            for p in (folder.secret_key, folder.owner_token)
            if p.exists() and p.stat().st_mode & 0o077
        ]
    except OSError:  # The gateway's finding will say that no stack runs there.
        return
    room = f"{free / 1e9:,.1f} GB is free for {folder.path}"
    if free < LITTLE_ROOM_BYTES:
        yield Finding(check="disk", level="warning", detail=f"Only {room}. Make room.")
    else:
        yield Finding(check="disk", level="ok", detail=room)
    for path in exposed:
        yield Finding(
            check="secrets", level="warning", detail=f"Others can read {path}: chmod 600 it."
        )
