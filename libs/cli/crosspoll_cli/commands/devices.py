"""device add, list and revoke."""

from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from crosspoll_cli.commands.tokens import warn_of_expiry
from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, print_table, say, when

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Give a device its own credentials, or revoke them.")
app.add_typer(group, name="device")

Name = Annotated[str, typer.Argument(help="Lower-case letters, digits, - and _.")]


@group.command()
def add(
    name: Name,
    channel: Annotated[
        str | None, typer.Option(help="Be the device on one channel, such as watch or macos.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show all that a device needs to connect. Adding a name again replaces its token."""
    with gateway() as client:
        credentials = client.add_device(name, channel=channel)
    if as_json:
        print_json(credentials)
    else:
        say(f"Shown this once. Save it on the device as {name}.json, and keep it secret:")
        say(credentials.model_dump_json(indent=2))
        warn_of_expiry(credentials.expires_at)
    if credentials.notice:
        typer.echo(credentials.notice, err=True)


@group.command("list")
def list_devices(as_json: AsJson = False) -> None:
    """List your devices."""
    with gateway() as client:
        devices = client.devices()
        if as_json:
            print_json(devices)
        elif devices:
            zone = ZoneInfo(client.me().timezone)
            rows = [(d.name, d.channel or "all", when(d.added_at, zone)) for d in devices]
            print_table(["name", "channel", "added"], rows)
        else:
            say("No devices yet. Add one: crosspoll device add NAME")


@group.command()
def revoke(name: Name) -> None:
    """Cut a device off."""
    with gateway() as client:
        client.revoke_device(name)
    say(f"Revoked {name}.")
