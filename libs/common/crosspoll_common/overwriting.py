"""Deleting from a stream for good. A purge would leave the payloads readable on disk."""

from contextlib import suppress

import nats.js.errors
from nats.js.client import JetStreamContext


async def overwrite(jetstream: JetStreamContext, stream: str, subject: str) -> None:
    """Every message on `subject`, which may be a wildcard, oldest first."""
    sequence = 0
    with suppress(nats.js.errors.NotFoundError):
        while True:
            sequence = (await jetstream.get_msg(stream, sequence + 1, subject, next=True)).seq or 0
            await overwrite_one(jetstream, stream, sequence)


async def overwrite_one(jetstream: JetStreamContext, stream: str, sequence: int) -> bool:
    """Returns whether it was there."""
    try:
        return await jetstream.delete_msg(stream, sequence)
    except nats.js.errors.APIError as refusal:
        try:
            await jetstream.get_msg(stream, sequence)
        except nats.js.errors.NotFoundError:
            return False
        raise refusal from None
