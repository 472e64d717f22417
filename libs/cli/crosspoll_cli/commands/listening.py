"""listen."""

import signal
import sys
from typing import Annotated

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_delivery, print_json, say

app = typer.Typer()


@app.command()
def listen(
    channel: Annotated[
        str | None, typer.Option(help="Be the device on one channel, such as watch or macos.")
    ] = None,
    device: Annotated[
        str, typer.Option(help="Each name catches up from where it left off.")
    ] = "cli",
    as_json: AsJson = False,
) -> None:
    """Show cards as they arrive, starting with those that were missed and are still useful."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with gateway() as client:
        if not as_json:
            say(f"Listening as {client.me().user}. Ctrl-C stops.")
        for delivery in client.listen(device=device, channel=channel):
            (print_json if as_json else print_delivery)(delivery)
