"""The devices' connections, as NATS's system account sees them."""

import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, NamedTuple, Self

import nats.errors
from nats.aio.client import Client

ACCOUNT = "DEV"
ARRIVALS_AND_DEPARTURES = f"$SYS.ACCOUNT.{ACCOUNT}.*"
PATIENCE_SECONDS = 5
OTHER_SERVERS_SECONDS = 0.5


class Connection(NamedTuple):
    server: str
    number: int
    mailbox: str

    @classmethod
    def in_event(cls, body: bytes) -> Self:
        event = json.loads(body)
        return cls(event["server"]["id"], event["client"]["id"], event["client"].get("user", ""))

    @property
    def id(self) -> str:
        return f"{self.server}.{self.number}"


async def open_connections(system: Client, mailbox: str = "") -> list[Connection]:
    """One device's, or else everyone's."""
    query = {"auth": True, "acc": ACCOUNT, "user": mailbox, "limit": 100_000}
    return [
        Connection(reply["server"]["id"], each["cid"], each.get("authorized_user", ""))
        async for reply in _ask_every_server(system, "CONNZ", query)
        for each in reply.get("data", {}).get("connections") or ()
    ]


async def kick(system: Client, connection: Connection) -> None:
    subject = f"$SYS.REQ.SERVER.{connection.server}.KICK"
    await system.request(subject, b'{"cid": %d}' % connection.number, PATIENCE_SECONDS)


async def _ask_every_server(system: Client, what: str, query: object) -> AsyncIterator[Any]:
    inbox = await system.subscribe(system.new_inbox())
    try:
        subject = f"$SYS.REQ.SERVER.PING.{what}"
        await system.publish(subject, json.dumps(query).encode(), reply=inbox.subject)
        first = json.loads((await inbox.next_msg(PATIENCE_SECONDS)).data)
        yield first
        with suppress(nats.errors.TimeoutError):  # Nothing says how many will answer.
            while first["server"].get("cluster"):
                yield json.loads((await inbox.next_msg(OTHER_SERVERS_SECONDS)).data)
    finally:
        await inbox.unsubscribe()
