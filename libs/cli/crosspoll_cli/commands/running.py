"""up and serve."""

import asyncio
import os
import socket
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import TypeAdapter, ValidationError

from crosspoll_cli.folder import Folder
from crosspoll_cli.process import GATEWAY_PORT, run_until_signal, serving
from crosspoll_common.config import Config, load_config
from crosspoll_common.errors import Problem
from crosspoll_common.host import listen_on
from crosspoll_common.logs import configure_logs
from crosspoll_common.service import SERVICES

app = typer.Typer()

Port = Annotated[
    int | None, typer.Option(min=0, max=65_535, help="For HTTP; 0 takes any free one.")
]
ConfigFile = Annotated[Path | None, typer.Option("--config", help="A YAML file of settings.")]
PublicUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="Where other machines reach it, through a proxy.")
]


@app.command()
def up(
    port: Port = None,
    config_file: ConfigFile = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Add an invented day, until the next start.")
    ] = False,
    public_url: PublicUrl = None,
    env_file: Annotated[
        Path | None, typer.Option(help="Lines of NAME=value, to add to the environment.")
    ] = None,
) -> None:
    """Run everything on this machine, servers included, until Ctrl-C."""
    from crosspoll_cli.local import run_locally  # `serve` has no use for the stack's imports.
    from crosspoll_cli.variables import read_variables

    if env_file:
        os.environ.update(read_variables(env_file))
    folder = Folder.current()
    config = load_config(folder.config_file(config_file))
    if public_url is not None:
        config = config.model_copy(update={"public_url": checked_public_url(public_url)})
    run_locally(folder, config, config.port if port is None else port, demo=demo)


@app.command()
def serve(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help=", ".join(SERVICES))],
    port: Port = None,
    config_file: ConfigFile = None,
) -> None:
    """Run one service, or several, against the servers that are configured.

    With none configured it joins the local stack, as one more replica.
    """
    if unknown := [name for name in names if name not in SERVICES]:
        raise Problem(f"There is no service {unknown[0]!r}. They are {', '.join(SERVICES)}.")
    folder = Folder.current()
    config = load_config(folder.config_file(config_file))
    if not config.nats_url:
        from crosspoll_cli.local import join_local_stack

        config = join_local_stack(folder, config)
    configure_logs(config.log_level)
    usual = GATEWAY_PORT if "gateway" in names else 0
    with listen_on(
        config.host, next(p for p in (port, config.port, usual) if p is not None)
    ) as listener:
        run_until_signal(_serve(config, list(dict.fromkeys(names)), listener))


def checked_public_url(url: str) -> str:
    try:
        as_configured: Any = Annotated[str, Config.model_fields["public_url"]]
        TypeAdapter(as_configured).validate_python(url)
    except ValidationError:
        raise Problem(
            f"--public-url cannot be {url!r}. Write it like https://crosspoll.example.com, "
            "with no path."
        ) from None
    return url


async def _serve(config: Config, names: list[str], listener: socket.socket) -> None:
    async with serving(config, names, listener):
        await asyncio.Future()
