"""A token is checked only as a connection starts, so one that is open must be cut."""

from nats.aio.client import Client
from nats.aio.msg import Msg

from crosspoll_common.log import EVENTS
from crosspoll_common.records import Record
from crosspoll_common.resources import Resources
from crosspoll_events.accounts import TokenRevoked, UserDisabled, UserErased
from crosspoll_events.subjects import event_filter
from crosspoll_gateway.devices.connections import kick, open_connections
from crosspoll_gateway.devices.mailboxes import close_mailbox, mailbox_of, mailboxes_of
from crosspoll_gateway.devices.sharing import WorkQueue
from crosspoll_gateway.inbox import taken_in

REVOCATIONS = WorkQueue(
    "revocations",
    EVENTS,
    [event_filter(type_name=kind.name) for kind in (TokenRevoked, UserDisabled, UserErased)],
)


async def enforce(resources: Resources, system: Client, message: Msg) -> None:
    record = Record.parse(message.metadata.sequence.stream, message.subject, message.data)
    # First, or the device would be let straight back in.
    if not await taken_in(resources, "gateway", record.user, record.sequence):
        raise TimeoutError
    if isinstance(revoked := record.event().data, TokenRevoked):
        await cut_off(resources, system, mailbox_of(revoked.token_hash))
    else:
        for mailbox in await mailboxes_of(resources.log.jetstream, record.user):
            await cut_off(resources, system, mailbox)


async def cut_off(resources: Resources, system: Client, mailbox: str) -> None:
    for connection in await open_connections(system, mailbox):
        await kick(system, connection)
    # Last, since a retry finds a user's devices by their mailboxes.
    await close_mailbox(resources.log.jetstream, mailbox)
