"""listen."""

import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import Annotated

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.notifying import find_notifier
from crosspoll_cli.output import AsJson, print_delivery, print_json, say
from crosspoll_client import Client, ClientError, Delivery
from crosspoll_events.cards import Answer

app = typer.Typer()

DESKTOP_CHANNEL = "macos"


@app.command()
def listen(
    channel: Annotated[
        str | None, typer.Option(help="Be the device on one channel, such as watch or macos.")
    ] = None,
    device: Annotated[
        str | None, typer.Option(help="Each name catches up from where it left off.")
    ] = None,
    notify: Annotated[
        bool, typer.Option("--notify", help="Raise notifications, and count as your laptop.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show cards as they arrive, starting with those that were missed and are still useful."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    device = device or ("desktop" if notify else "cli")
    with gateway() as client, ExitStack() as cleanup:
        outlets: list[Callable[[Delivery], None]] = [print_json if as_json else print_delivery]
        if notify:
            notifier = cleanup.enter_context(closing(find_notifier(partial(_answer, client))))
            outlets.insert(0, notifier.show)
        if notify and not channel:
            # It still hears every channel, since an urgent card never goes to the laptop first.
            threading.Thread(target=_be_the_laptop, args=(client, device), daemon=True).start()
        if not as_json:
            say(f"Listening as {_who(client)}. Ctrl-C stops.")
        for delivery in client.listen(device=device, channel=channel):
            for outlet in outlets:
                outlet(delivery)


def _who(client: Client) -> str:
    try:
        return client.me().user
    except ClientError as error:
        if error.status != 403:
            raise
        return f"the device {client.this_device().name}"


def _be_the_laptop(client: Client, device: str) -> None:
    with suppress(ClientError):  # The main loop meets the same refusal, and reports it.
        client.stay_active(device=device, channel=DESKTOP_CHANNEL)


def _answer(client: Client, card_id: str, answer: Answer) -> None:
    try:
        client.answer(card_id, answer)
    except ClientError as error:
        typer.echo(f"crosspoll: the answer was not recorded. {error}", err=True)
