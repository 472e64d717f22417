"""Keeps those who were erased out of a log that is loaded from an older copy."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

import nats.js.errors
from nats.js.client import JetStreamContext

from crosspoll_common.log import ensure_bucket
from crosspoll_common.resources import Resources
from crosspoll_common.tombstone_file import Tombstone, distinct, parse_tombstone
from crosspoll_events.envelope import derived_id, encode

BUCKET = "TOMBSTONES"


async def set_aside(resources: Resources, given: Iterable[Tombstone]) -> list[Tombstone]:
    """Those given and those in the log, saved where emptying the log and crashing loses none."""
    log = resources.log
    bucket = await ensure_bucket(log.jetstream, BUCKET, resources.config.nats_replicas)
    tombstones = [*given, *(parse_tombstone(record.body) for record in await log.tombstones.all())]
    saved = await _saved(log.jetstream)
    for tombstone in tombstones:
        await bucket.put(derived_id(tombstone.id), encode(tombstone))
    return distinct([*saved, *tombstones])


def still_erased(tombstones: list[Tombstone], accounts: Mapping[str, str]) -> set[str]:
    """Every name with a tombstone, unless the copy shows that it is another account's there."""
    erased = {tombstone.data.account_id for tombstone in tombstones}
    namesakes = {user for user, account_id in accounts.items() if account_id not in erased}
    return {tombstone.user for tombstone in tombstones} - namesakes


async def _saved(jetstream: JetStreamContext) -> list[Tombstone]:
    """One by one. On a busy machine, the client's `keys` can report a full bucket as empty."""
    saved, after = [], 0
    with suppress(nats.js.errors.NotFoundError):
        while True:
            entry = await jetstream.get_msg(f"KV_{BUCKET}", after + 1, f"$KV.{BUCKET}.>", next=True)
            saved.append(parse_tombstone(entry.data or b""))
            after = entry.seq or 0
    return saved
