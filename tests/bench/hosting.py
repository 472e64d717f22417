"""The product as an operator runs it, and what a benchmark needs to reach it."""

import asyncio
import json
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import NamedTuple

import asyncpg
import nats

from crosspoll_cli.stack import saved_addresses
from crosspoll_client.observations import CalendarReport, EventReport
from crosspoll_common.log import EVENTS
from crosspoll_events.cards import Delivery
from crosspoll_events.settings import DEFAULT_SETTINGS
from tests.support.stack import Stack

LEAD = timedelta(minutes=DEFAULT_SETTINGS.reminders.meeting_lead_min)
# The rails still judge every card. A benchmark only asks for cards sooner than a person would.
UNHURRIED = {
    "delivery.quiet_hours.enabled": False,
    "rules.meeting_changed": False,
    "rules.meetings_clash": False,
    "rules.morning_brief": False,
    "safety.adaptive_throttle": False,
    "safety.burst_limit": 10_000,
    "safety.max_per_day": 10_000,
    "safety.max_per_hour": 10_000,
    "safety.min_interval_sec": 0,
}


def up(folder, **variables):
    # An option for the interpreter keeps it from being forked, which would share its memory.
    return Stack(folder / "data", PYTHONUTF8="1", **variables)


class Stored(NamedTuple):
    events: int
    log_bytes: int
    postgres_bytes: int


def stored(stack):
    async def read(addresses):
        client = await nats.connect(addresses.nats_url)
        database = await asyncpg.connect(addresses.postgres_url)
        log = (await client.jetstream().stream_info(EVENTS)).state
        size = await database.fetchval("SELECT pg_database_size(current_database())")
        await asyncio.gather(client.close(), database.close())
        return Stored(log.last_seq, log.bytes, size)

    return asyncio.run(read(saved_addresses(stack.folder)))


def meetings_at(starts, length):
    """A calendar to push, from the start of each meeting by its title."""
    events = (EventReport(title=title, start=at, end=at + length) for title, at in starts.items())
    return CalendarReport(type="calendar", events=tuple(events))


@asynccontextmanager
async def device(credentials, take):
    """Connects with the device's own token, gives `take` each new card, and acknowledges it."""
    client = await nats.connect(
        credentials.nats_url, token=credentials.token, inbox_prefix=credentials.inbox_prefix
    )
    inbox = client.new_inbox()

    async def pull():
        subject = f"$JS.API.CONSUMER.MSG.NEXT.{credentials.stream}.{credentials.consumer}"
        request = json.dumps({"batch": 1, "expires": 20 * 10**9}).encode()
        await client.publish(subject, request, reply=inbox)

    async def receive(message):
        if message.reply:
            if (delivery := Delivery.model_validate_json(message.data)).kind == "card":
                take(delivery)
            await message.ack()
        await pull()

    await client.subscribe(inbox, cb=receive)
    await pull()
    try:
        yield
    finally:
        await asyncio.shield(client.close())
