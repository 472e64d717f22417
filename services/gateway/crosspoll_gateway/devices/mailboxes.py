"""A device's mailbox: its consumer on the delivery stream, which is named after its token."""

from contextlib import suppress

import nats.js.errors
from nats.js import api
from nats.js.client import JetStreamContext

from crosspoll_common.deliveries import DELIVERY, KEPT_FOR
from crosspoll_gateway.tokens import hash_of

_PREFIX = "device-"
ACK_SECONDS = 15
"""So that a card which was lost on the way comes again before the router gives up on it."""


def mailbox_of(token_hash: str) -> str:
    """It is also the name under which NATS knows the device's connections."""
    return _PREFIX + token_hash


def token_hash_of(mailbox: str) -> str:
    return mailbox.removeprefix(_PREFIX)


def inbox_prefix(token: str) -> str:
    """From the token itself, so that not even the log gives it away."""
    return f"_INBOX.{hash_of(f'inbox:{token}')[:32]}"


async def open_mailbox(
    jetstream: JetStreamContext, mailbox: str, subject: str, start: api.DeliverPolicy
) -> None:
    try:
        await jetstream.consumer_info(DELIVERY, mailbox)
    except nats.js.errors.NotFoundError:
        config = api.ConsumerConfig(
            durable_name=mailbox,
            filter_subject=subject,
            deliver_policy=start,
            ack_policy=api.AckPolicy.EXPLICIT,
            ack_wait=ACK_SECONDS,
            max_waiting=32,
            sample_freq="100%",  # The server then tells of each acknowledgement.
            # By then all that it had read is gone from the stream, so a new one is as good.
            inactive_threshold=KEPT_FOR.total_seconds(),
        )
        await jetstream.add_consumer(DELIVERY, config)


async def close_mailbox(jetstream: JetStreamContext, mailbox: str) -> None:
    with suppress(nats.js.errors.NotFoundError):
        await jetstream.delete_consumer(DELIVERY, mailbox)


async def mailboxes_of(jetstream: JetStreamContext, user: str) -> list[str]:
    """Asked of NATS, since nothing else remembers a user who was erased."""
    consumers: list[api.ConsumerInfo] = []
    while page := await jetstream.consumers_info(DELIVERY, offset=len(consumers)):
        consumers += page
    return [
        consumer.name
        for consumer in consumers
        if consumer.name.startswith(_PREFIX)
        and (consumer.config.filter_subject or "").split(".")[1:2] == [user]
    ]
