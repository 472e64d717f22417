"""What a rebuild is measured against. Both parse each event and write a few of its fields."""

import asyncio
import json
from contextlib import asynccontextmanager
from itertools import chain

from faststream import AckPolicy
from faststream.nats import JStream, NatsBroker
from nats.js import api

from crosspoll_common.log import EVENTS
from crosspoll_events.envelope import EVENT_TYPES, Envelope

PREFIX = "PREFIX"
PULL = 1_000


async def empty_table(connection):
    await connection.execute(
        """
        DROP TABLE IF EXISTS bare;
        CREATE TABLE bare (sequence bigint, id text, user_id text, type text, time timestamptz)
        """
    )


def _parsers(filters):
    models = {name: Envelope[EVENT_TYPES[name]] for name in map(_type_of, filters)}
    for model in models.values():
        model.model_rebuild()
    return {name: model.__pydantic_validator__.validate_json for name, model in models.items()}


def _type_of(subject):
    return subject.rpartition(".")[2]


async def floor(client, connection, filters):
    """No state, index, checkpoint, check for gaps or bound on memory.

    A consumer for each filter, and one sort, is the fastest ordered read of this server.
    """
    parsers = _parsers(filters)
    reads = (_read_all(client, subject, parsers[_type_of(subject)]) for subject in filters)
    rows = sorted(chain.from_iterable(await asyncio.gather(*reads)))
    await connection.copy_records_to_table("bare", records=rows)


async def _read_all(client, subject, parse):
    jetstream, inbox, rows, done = client.jetstream(), client.new_inbox(), [], asyncio.Event()
    name = f"floor-{_type_of(subject)}"
    config = api.ConsumerConfig(
        name=name, filter_subject=subject, ack_policy=api.AckPolicy.NONE, mem_storage=True
    )
    total = (await jetstream.add_consumer(EVENTS, config)).num_pending

    async def pull():
        request = json.dumps({"batch": PULL}).encode()
        await client.publish(f"$JS.API.CONSUMER.MSG.NEXT.{EVENTS}.{name}", request, reply=inbox)

    async def take(message):
        event, sequence = parse(message.data), int(message.reply.rsplit(".", 4)[1])
        rows.append((sequence, event.id, event.user, event.type, event.time))
        if len(rows) == total:
            done.set()
        elif len(rows) % PULL == 1:  # The next is always asked for, so the server never waits.
            await pull()

    if total:
        subscription = await client.subscribe(inbox, cb=take)
        await pull()
        await done.wait()
        await subscription.unsubscribe()
    await jetstream.delete_consumer(EVENTS, name)
    return rows


async def set_aside(log, filters, events):
    """Copy the first events to a stream in memory, so that FastStream has nothing to filter.

    On the log itself, the server's search for the next match would be most of its time.
    """
    await log.jetstream.add_stream(name=PREFIX, subjects=["prefix.*"], storage="memory")
    end = await log.last_sequence()
    async for records in log.read(filters, 0, end):
        for record in records[:events]:
            await log.jetstream.publish(f"prefix.{record.type}", record.body)
        if (events := events - len(records)) <= 0:
            return


@asynccontextmanager
async def faststream(nats_url, connection, filters, events):
    """Connects, and gives the work to time: an ordered consumer, with no acks and no logging."""
    parsers, done = _parsers(filters), asyncio.Event()
    insert = await connection.prepare("INSERT INTO bare VALUES ($1, $2, $3, $4, $5)")
    broker = NatsBroker(nats_url, logger=None, apply_types=False)

    async def parse(message):
        raw = message.raw_message
        return raw.metadata.sequence.stream, parsers[_type_of(raw.subject)](raw.data)

    @broker.subscriber(
        "prefix.*",
        stream=JStream(PREFIX, declare=False),
        ordered_consumer=True,
        ack_policy=AckPolicy.MANUAL,
        decoder=parse,
        no_reply=True,
    )
    async def handle(parsed):
        sequence, event = parsed
        await insert.fetch(sequence, event.id, event.user, event.type, event.time)
        if sequence == events:
            done.set()

    async def work():
        await broker.start()
        await done.wait()

    async with broker:
        yield work
