"""A device that is connected on a channel is active there."""

from datetime import timedelta

from nats.aio.client import Client
from nats.aio.msg import Msg

from crosspoll_common import clock
from crosspoll_common.resources import Resources
from crosspoll_events.sources import DeviceSighted
from crosspoll_gateway.devices.connections import Connection, open_connections
from crosspoll_gateway.devices.mailboxes import token_hash_of
from crosspoll_gateway.devices.revoking import cut_off
from crosspoll_gateway.inbox import submit

ACTIVE_FOR = timedelta(minutes=6)
"""A sighting runs out by itself, since a crash logs no departure."""
ROUND_EVERY = timedelta(seconds=150)
"""Twice in that time, as a round can be missed when another replica takes over."""


async def note_movement(resources: Resources, system: Client, event: Msg) -> None:
    stays = event.subject.endswith(".CONNECT")
    await _sight(resources, system, Connection.in_event(event.data), stays=stays)


async def make_round(resources: Resources, system: Client) -> bool:
    """The replica that holds the first partition does it for all. Returns whether there is one."""
    query = "SELECT owner FROM gateway.partitions WHERE number = 0 AND expires_at > now()"
    owner = await resources.postgres.fetchval(query)
    if owner == resources.config.instance:
        for connection in await open_connections(system):
            await _sight(resources, system, connection, stays=True)
    return owner is not None


async def _sight(
    resources: Resources, system: Client, connection: Connection, *, stays: bool
) -> None:
    token = await resources.postgres.fetchrow(
        """
        SELECT user_id, details, EXISTS (SELECT FROM gateway.valid_tokens WHERE id = $1) AS valid
        FROM gateway.tokens WHERE id = $1
        """,
        token_hash_of(connection.mailbox),
    )
    if not token:
        return
    if stays and not token["valid"]:  # It was being let in just as it was revoked.
        await cut_off(resources, system, connection.mailbox)
    elif channel := token["details"].get("channel"):
        until = clock.now() + ACTIVE_FOR if stays else clock.now()
        sighted = DeviceSighted(channel=channel, connection_id=connection.id, until=until)
        await submit(resources, token["user_id"], sighted)
