"""The event log, on JetStream."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Self, TypeVar
from uuid import uuid4

import nats.errors
import nats.js.errors
import structlog
from nats.aio.client import Client
from nats.js import api
from nats.js.client import JetStreamContext
from nats.js.kv import KeyValue

from crosspoll_common.batch import MAX_EVENT_BYTES
from crosspoll_common.overwriting import overwrite_one
from crosspoll_common.reader import Reader
from crosspoll_common.records import Outgoing, Record, merged
from crosspoll_common.tombstones import Tombstones
from crosspoll_events.envelope import Envelope
from crosspoll_events.subjects import event_filter

logger = structlog.get_logger()

T = TypeVar("T")

EVENTS = "EVENTS"
MARKS = "MARKS"
LOADING, LOADED_AT = "_loading", "_loaded_at"
DUPLICATE_WINDOW_SECONDS = 600
PUBLISH_PATIENCE_SECONDS = 15
ELECTION_PATIENCE_SECONDS = 90
UNPLACED_UNTIL_LOST = 15  # Answers, which take 3 s.
AGAIN = "+"
"""Added to the id of a message that a cluster has lost, but still takes for a duplicate."""


class EventLog:
    def __init__(self, client: Client, identity: str, marks: KeyValue) -> None:
        self.nats = client
        self.jetstream = client.jetstream()
        self.identity = identity
        """Differs between two logs, even if one replaced the other under the same name."""
        self.tombstones = Tombstones(self)
        self._marks = marks

    @classmethod
    async def open(cls, client: Client, replicas: int) -> Self:
        jetstream = client.jetstream()
        events = api.StreamConfig(
            name=EVENTS,
            subjects=[event_filter()],
            num_replicas=replicas,
            duplicate_window=DUPLICATE_WINDOW_SECONDS,
            deny_purge=True,  # A purge with an empty subject would take the whole log.
            metadata={"identity": str(uuid4())},
        )
        info = await ensure_stream(jetstream, events)
        marks = await ensure_bucket(jetstream, MARKS, replicas)
        return cls(client, (info.config.metadata or {})["identity"], marks)

    async def is_being_loaded(self) -> bool:
        """An import or a restore has begun, and has not finished."""
        return bool(await self.marks(LOADING))

    async def set_being_loaded(self, loading: bool) -> None:
        await (self.raise_marks(LOADING, {0: 0}) if loading else self.clear_marks(LOADING))

    async def loaded_at(self) -> datetime | None:
        """When it was restored or imported. Of what happened before, it may lack the end."""
        try:
            return datetime.fromisoformat(
                ((await self._marks.get(LOADED_AT)).value or b"").decode()
            )
        except nats.js.errors.KeyNotFoundError:
            return None

    async def set_loaded_at(self, time: datetime) -> None:
        await self._marks.put(LOADED_AT, time.isoformat().encode())

    @property
    def max_event_bytes(self) -> int:
        """The server's limit counts headers too, and closes the connection if it is passed."""
        return min(self.nats.max_payload - 1024, MAX_EVENT_BYTES)

    async def append(self, event: Envelope) -> int:
        """Returns the event's sequence, once it is on disk. Raises `Erased` if its user is."""
        return await self.send(Outgoing.of(event))

    async def send(self, outgoing: Outgoing, headers: Mapping[str, str] | None = None) -> int:
        if len(outgoing.body) > self.max_event_bytes:
            raise nats.errors.MaxPayloadError
        await self.tombstones.guard(outgoing)
        return await publish(self.jetstream, outgoing.subject, outgoing.body, outgoing.id, headers)

    def follow(self, filters: Sequence[str], after: int) -> Reader[Record]:
        return Reader(self.nats, EVENTS, filters, Record.parse, after=after, follow=True)

    def read(self, filters: Sequence[str], after: int, through: int) -> AsyncIterator[list[Record]]:
        """Every matching event in that range, in batches. The filters must not overlap."""
        # One consumer with all the filters would have the server search a block's every subject
        # for each message. With many users, that is a hundred times slower than one for each.
        return merged(self._read(subject, after, through) for subject in filters)

    async def _read(self, subject: str, after: int, through: int) -> AsyncIterator[list[Record]]:
        # A cluster must agree on each new consumer. Every service opening one for every type, as
        # after an outage of Postgres, can swamp it. Most types have nothing to read.
        if not await self._has_more(subject, after, through):
            return
        async with Reader(
            self.nats, EVENTS, [subject], Record.parse, after=after, follow=False
        ) as reader:
            while after < through:
                if records := await reader.take():
                    after = records[-1].sequence
                    yield (
                        records
                        if after <= through
                        else [record for record in records if record.sequence <= through]
                    )
                # A consumer can sit on a replica that lags, so only the leader can say "no more".
                elif await self._has_more(subject, after, through):
                    await asyncio.sleep(0.05)
                else:
                    return

    async def _has_more(self, subject: str, after: int, through: int) -> bool:
        later = await self.next(subject, after) if after < through else None
        return later is not None and later.sequence <= through

    async def count_after(self, filters: Sequence[str], after: int) -> tuple[int, Record | None]:
        """How many matching events there are, and the first of them."""
        async with Reader(
            self.nats, EVENTS, filters, Record.parse, after=after, follow=False
        ) as reader:
            first = await reader.take()
            return (len(first) + reader.pending, first[0]) if first else (0, None)

    async def last_sequence(self) -> int:
        return (await self.jetstream.stream_info(EVENTS)).state.last_seq

    async def last(self, subject: str) -> Record | None:
        return await self._get(subject=subject)

    async def next(self, subject: str, after: int) -> Record | None:
        return await self._get(subject=subject, sequence=after + 1)

    async def at(self, sequence: int) -> Record | None:
        return await self._get(sequence=sequence)

    async def erase(self, sequence: int) -> bool:
        """Delete an event, overwriting it on disk. Returns whether it was there."""
        return await overwrite_one(self.jetstream, EVENTS, sequence)

    async def marks(self, service: str) -> dict[int, int]:
        """For each partition, a sequence up to which all the service's decisions are logged."""
        return (await self._read_marks(service))[0]

    async def raise_marks(self, service: str, marks: Mapping[int, int]) -> None:
        while True:
            known, revision = await self._read_marks(service)
            known |= {number: max(mark, known.get(number, 0)) for number, mark in marks.items()}
            with suppress(nats.js.errors.KeyWrongLastSequenceError):  # Another replica wrote.
                await self._marks.update(service, json.dumps(known).encode(), last=revision)
                return

    async def clear_marks(self, service: str) -> None:
        await self._marks.put(service, b"{}")

    async def _read_marks(self, service: str) -> tuple[dict[int, int], int]:
        try:
            entry = await self._marks.get(service)
        except nats.js.errors.KeyNotFoundError:
            return {}, 0
        marks = json.loads(entry.value or b"{}")
        return {int(number): mark for number, mark in marks.items()}, entry.revision or 0

    async def _get(self, sequence: int | None = None, subject: str | None = None) -> Record | None:
        try:
            message = await self.jetstream.get_msg(
                EVENTS, sequence, subject, next=bool(sequence and subject)
            )
        except nats.js.errors.NotFoundError:
            return None
        return Record.parse(message.seq or 0, message.subject or "", message.data or b"")


async def publish(
    jetstream: JetStreamContext,
    subject: str,
    body: bytes,
    message_id: str,
    headers: Mapping[str, str] | None = None,
) -> int:
    """Publish durably, riding out a restart or an election. The server drops a retry by its id.

    A cluster notes an id before it stores the message, and meanwhile calls a retry a duplicate
    without a sequence. If an election drops the message, nats-server 2.10 goes on saying so. The id
    is then changed, at the risk of a second copy, unless `headers` set a condition: that would
    fail against the first copy.
    """
    give_up, all_headers = time.monotonic() + PUBLISH_PATIENCE_SECONDS, dict(headers or {})
    unplaced = 0
    while True:
        all_headers["Nats-Msg-Id"] = message_id + AGAIN * (unplaced // UNPLACED_UNTIL_LOST)
        try:
            ack = await jetstream.publish(subject, body, timeout=3, headers=all_headers)
        except (
            TimeoutError,
            nats.js.errors.NoStreamResponseError,
            nats.js.errors.APIError,
        ) as error:
            if is_conflict(error) or time.monotonic() > give_up:
                raise
        else:
            if ack.seq:
                return ack.seq
            if time.monotonic() > give_up:
                raise nats.errors.TimeoutError
            if not headers:
                unplaced += 1
        await asyncio.sleep(0.2)


async def patiently(request: Callable[[], Awaitable[T]]) -> T:
    """Repeat a request that is safe to repeat, while a cluster has no leader to answer it."""
    give_up = time.monotonic() + ELECTION_PATIENCE_SECONDS
    while True:
        try:
            return await request()
        except nats.errors.Error as error:
            if time.monotonic() > give_up:
                raise
            logger.info("waiting for JetStream", error=type(error).__name__)
            await asyncio.sleep(0.5)


def is_conflict(error: Exception) -> bool:
    """The subject's last sequence was not the one that the publisher expected."""
    return isinstance(error, nats.js.errors.APIError) and error.err_code == 10071


async def ensure_stream(jetstream: JetStreamContext, config: api.StreamConfig) -> api.StreamInfo:
    assert config.name
    try:
        return await jetstream.stream_info(config.name)
    except nats.js.errors.NotFoundError:
        try:
            return await jetstream.add_stream(config)
        except nats.js.errors.BadRequestError as refusal:  # Unless another process just made it.
            with suppress(nats.js.errors.NotFoundError):
                return await jetstream.stream_info(config.name)
            raise refusal from None


async def ensure_bucket(jetstream: JetStreamContext, name: str, replicas: int) -> KeyValue:
    try:
        return await jetstream.key_value(name)
    except nats.js.errors.BucketNotFoundError:
        return await jetstream.create_key_value(bucket=name, replicas=replicas)
