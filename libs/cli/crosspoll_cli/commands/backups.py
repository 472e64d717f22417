"""backup, restore and expire."""

import gzip
from datetime import UTC
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from pydantic import SecretStr

from crosspoll_cli.connection import gateway, is_remote
from crosspoll_cli.folder import Folder
from crosspoll_cli.loading.archive import Archive
from crosspoll_cli.loading.command import load_archive
from crosspoll_cli.output import AsJson, print_json, saving, say
from crosspoll_cli.stack.files import write_private
from crosspoll_client.operating import Expiry
from crosspoll_common.backups import Header, key_check
from crosspoll_common.config import load_config
from crosspoll_common.errors import Problem
from crosspoll_common.exports import as_line
from crosspoll_common.secrets import Secrets
from crosspoll_common.tombstone_file import read_tombstones

app = typer.Typer()


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="Such as crosspoll.backup.gz")]) -> None:
    """Save the log and uploaded files, while crosspoll runs. The key is left out on purpose."""
    with gateway() as client, saving(file) as raw, gzip.open(raw, "wb", compresslevel=3) as out:
        for line in client.stream("GET", "/backup"):
            out.write(as_line(line) + b"\n")
        if "documents" not in line:
            raise Problem("The backup broke off, so nothing was saved. Try again.")
    key = "CROSSPOLL_SECRET_KEY" if is_remote() else Folder.current().secret_key
    say(f"Saved {line['events']:,} events in {file}. To restore it you also need {key}.")


@app.command()
def restore(
    file: Path,
    key: Annotated[
        Path | None, typer.Option(help="The secret.key of the stack that made it.")
    ] = None,
    without_key: Annotated[
        bool, typer.Option("--without-key", help="The key is lost: sources must be added again.")
    ] = False,
    tombstones: Annotated[
        Path | None,
        typer.Option(help="Who was erased since. With --key, the file beside it is read too."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard what this stack holds.")
    ] = False,
    config_file: Annotated[Path | None, typer.Option("--config")] = None,
) -> None:
    """Bring a backup into a stack that is stopped. Nothing in it is sent again."""
    archive, folder = Archive(file), Folder.current()
    config = load_config(folder.config_file(config_file))
    archive.check()
    if not archive.header:
        raise Problem(f"{file} is an export, not a backup. `crosspoll events import` takes it.")
    configured = config.secret_key.get_secret_value()
    if key and configured:
        raise Problem("A secret key is configured already. Change that one, or leave --key out.")
    secret = configured or _read_key(key or folder.secret_key, required=key is not None)
    if not without_key:
        _check_key(secret, archive.header)
    config = config.model_copy(update={"secret_key": SecretStr(secret)})
    adopt = partial(_adopt_key, folder, secret) if key else lambda: None
    erased = read_tombstones(tombstones, required=True) if tombstones else []
    erased += read_tombstones(Folder(key.parent).tombstones) if key else []
    load_archive(archive, folder, config, replace=replace, tombstones=erased, on_emptied=adopt)
    say(
        f"Access is as it was on {archive.header.made_at.astimezone(UTC):%Y-%m-%d at %H:%M} UTC. "
        "Tokens that were revoked since work again, and users who were disabled are enabled: "
        "see `crosspoll user list` and `crosspoll user tokens NAME`."
    )


@app.command()
def expire(as_json: AsJson = False) -> None:
    """Delete now what is past its retention. This also happens by itself, once a day."""
    with gateway() as client:
        done = Expiry.model_validate(client.call("POST", "/retention", timeout=None))
    if as_json:
        print_json(done)
    else:
        say(f"Deleted {done.events_deleted:,} events and {done.uploads_deleted:,} uploads.")
    if done.users_postponed:
        raise Problem(
            f"Nothing was deleted for {', '.join(done.users_postponed[:10])}: "
            "a service is down or has parked them. See `crosspoll status`."
        )


def _read_key(path: Path, *, required: bool) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError as error:
        if required:
            raise Problem(f"{path} cannot be read: {error.strerror}.") from None
        return ""


def _check_key(secret: str, header: Header) -> None:
    if key_check(Secrets(secret)) != header.key_check:
        raise Problem(
            "This backup was made under another key, so nothing was changed. Give that stack's "
            "secret.key with --key, or set CROSSPOLL_SECRET_KEY. If it is lost: --without-key."
        )


def _adopt_key(folder: Folder, secret: str) -> None:
    """The key that it replaces is kept: this stack's own older backups need it."""
    old = _read_key(folder.secret_key, required=False)
    if old not in ("", secret):
        write_private(folder.path / f"secret.{key_check(Secrets(old))}.key", old)
    write_private(folder.secret_key, secret)
