"""open."""

import os
import sys
import webbrowser
from typing import Annotated

import typer

from crosspoll_cli.connection import gateway
from crosspoll_client import Client
from crosspoll_client.web import SignInLink

app = typer.Typer()


def sign_in_link(client: Client) -> str:
    return SignInLink.model_validate(client.call("POST", "/sign-in-links")).url


@app.command("open")
def open_web_app(
    print_only: Annotated[bool, typer.Option("--print", help="Only print the link.")] = False,
) -> None:
    """Sign in to the web app, with a link that works once, within 15 minutes."""
    with gateway() as client:
        link = sign_in_link(client)
    print(link, flush=True)
    if not print_only and _has_a_screen():
        webbrowser.open(link)


def _has_a_screen() -> bool:
    """Without one, `webbrowser` would take over the terminal with a browser that runs no script."""
    return sys.platform != "linux" or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    )
