"""The short-lived stream from which devices take their cards."""

from contextlib import suppress
from datetime import datetime, timedelta

import nats.js.errors
from nats.aio.client import Client
from nats.js import api

from crosspoll_common.log import AGAIN, ensure_stream, publish
from crosspoll_common.overwriting import overwrite, overwrite_one
from crosspoll_common.reader import Reader
from crosspoll_events.cards import Delivery
from crosspoll_events.subjects import delivery_subject

DELIVERY = "DELIVERY"
CURSORS = "CURSORS"
"""The bucket that holds how far each device has read."""
KEPT_FOR = timedelta(days=3)
# What the server expires stays readable on its disk, so that is only for when `expire` never runs.
KEPT_AT_MOST = timedelta(days=90)
EVERYONES = "deliver.*.*"


class Deliveries:
    def __init__(self, client: Client) -> None:
        self._nats, self._jetstream = client, client.jetstream()

    async def ensure(self, replicas: int) -> None:
        config = api.StreamConfig(
            name=DELIVERY,
            subjects=[EVERYONES],
            max_age=KEPT_AT_MOST.total_seconds(),
            num_replicas=replicas,
        )
        await ensure_stream(self._jetstream, config)

    async def send(self, user: str, delivery: Delivery) -> None:
        subject = delivery_subject(user, delivery.channel)
        body = delivery.model_dump_json().encode()
        await publish(self._jetstream, subject, body, _message_id(user, delivery))

    async def find(self, user: str, delivery: Delivery) -> api.RawStreamMsg | None:
        """The delivery, if it is the last one on its subject."""
        last = await self._get(subject=delivery_subject(user, delivery.channel))
        sent_as = (last.headers or {}).get("Nats-Msg-Id", "") if last else ""
        return last if sent_as.rstrip(AGAIN) == _message_id(user, delivery) else None

    async def last_sequence(self, user: str, channel: str | None) -> int:
        last = await self._get(subject=delivery_subject(user, channel))
        return (last and last.seq) or 0

    async def at(self, user: str, sequence: int) -> Delivery | None:
        """The delivery at `sequence`, if it is that user's."""
        found = await self._get(seq=sequence)
        if found and found.data and (found.subject or "").split(".")[1] == user:
            return Delivery.model_validate_json(found.data)
        return None

    def follow(self, user: str, channel: str | None, after: int) -> Reader[tuple[int, Delivery]]:
        filters = [delivery_subject(user, channel)]
        return Reader(self._nats, DELIVERY, filters, _parse, after=after, follow=True)

    async def expire(self, now: datetime) -> None:
        with suppress(nats.js.errors.NotFoundError):
            while True:
                oldest = await self._jetstream.get_msg(DELIVERY, 1, EVERYONES, next=True)
                if not (oldest.seq and oldest.time) or now - oldest.time < KEPT_FOR:
                    return
                await overwrite_one(self._jetstream, DELIVERY, oldest.seq)

    async def erase(self, user: str) -> None:
        """Their deliveries, the consumers that read them, and their devices' cursors."""
        theirs = delivery_subject(user, None)
        for consumer in await self._consumers():
            filters = consumer.config.filter_subjects or [consumer.config.filter_subject or ""]
            if any(subject.startswith(theirs.removesuffix("*")) for subject in filters):
                with suppress(nats.js.errors.NotFoundError):
                    await self._jetstream.delete_consumer(DELIVERY, consumer.name)
        await overwrite(self._jetstream, DELIVERY, theirs)
        # A bucket can only be purged. A cursor is a number under a device's name.
        for keys in (f"{user}.>", f"handed/{user}.>"):
            with suppress(nats.js.errors.NotFoundError):
                await self._jetstream.purge_stream(f"KV_{CURSORS}", subject=f"$KV.{CURSORS}.{keys}")

    async def _consumers(self) -> list[api.ConsumerInfo]:
        consumers: list[api.ConsumerInfo] = []
        while page := await self._jetstream.consumers_info(DELIVERY, offset=len(consumers)):
            consumers += page
        return consumers

    async def _get(
        self, seq: int | None = None, subject: str | None = None
    ) -> api.RawStreamMsg | None:
        try:
            return await self._jetstream.get_msg(DELIVERY, seq, subject)
        except nats.js.errors.NotFoundError:
            return None


def _message_id(user: str, delivery: Delivery) -> str:
    return f"{user}.{delivery.card_id}.{delivery.revision}.{delivery.channel}"


def _parse(sequence: int, _subject: str, body: bytes) -> tuple[int, Delivery]:
    return sequence, Delivery.model_validate_json(body)
