"""One stack, in which a guest and then the owner are erased after a backup was made."""

import asyncio
import base64
import gzip
import json
from contextlib import closing
from datetime import timedelta

import asyncpg
import nats
import pytest
from redis import Redis

from crosspoll_cli.stack import saved_addresses
from crosspoll_client import Proposal
from crosspoll_common import clock
from tests.e2e.conftest import ANY_HOUR, SHORT_LEASE
from tests.e2e.test_people import refusal
from tests.integration.runtime.traces import in_files, in_postgres
from tests.support.calendars import calendar, meeting
from tests.support.stack import Stack, wait_for

GUESTS, OWNERS, KEPT = "marker-of-the-guest", "marker-of-the-owner", "marker-of-who-stays"


def live_a_little(client, marker):
    soon = clock.now() + timedelta(minutes=14)
    client.upload_source(f"{marker}.ics", calendar(meeting(marker, soon)))
    proposed = client.propose(Proposal(key=marker, text=marker))
    wait_for(lambda: len(client.cards()) == 2)
    with closing(client.listen(device="phone")) as arrivals:
        next(arrivals), next(arrivals)
    client.answer(proposed, "edit", text=f"{marker}, edited")


def traces(stack, marker):
    """Where the text can be found."""
    addresses = saved_addresses(stack.folder)

    async def tables():
        connection = await asyncpg.connect(addresses.postgres_url)
        try:
            return await in_postgres(connection, marker)
        finally:
            await connection.close()

    with stack.client() as owner:
        lines = list(owner.stream("GET", "/backup"))
    uploads = b"".join(base64.b64decode(line.get("content", "")) for line in lines)
    places = {
        "files": in_files(stack.folder / "nats", marker) + in_files(stack.folder / "logs", marker),
        "postgres": asyncio.run(tables()),
        "backup": marker in json.dumps(lines) + uploads.decode(),
    }
    return {place for place, found in places.items() if found}


def keys_naming(stack, user):
    """Redis's keys, and the subjects of every stream but the log."""
    addresses = saved_addresses(stack.folder)

    async def subjects():
        client = await nats.connect(addresses.nats_url)
        infos = [await client.jetstream().stream_info(s, ">") for s in ("DELIVERY", "KV_CURSORS")]
        await client.close()
        return [subject for info in infos for subject in info.state.subjects or ()]

    with Redis.from_url(addresses.redis_url, decode_responses=True) as redis:
        return [key for key in (*redis.keys(), *asyncio.run(subjects())) if user in key]


def stack_in(folder):
    return Stack(
        folder,
        **ANY_HOUR,
        **SHORT_LEASE,
        CROSSPOLL_CEILINGS__SAFETY__MAX_PER_DAY="20",
    )


@pytest.fixture(scope="module")
def erased(tmp_path_factory):
    folder = tmp_path_factory.mktemp("erased")
    with stack_in(folder / "data") as stack, stack.client() as owner:
        stack.tokens = {name: owner.add_user(name).token for name in ("guest", "stayer")}
        for token, marker in zip(
            (*stack.tokens.values(), None), (GUESTS, KEPT, OWNERS), strict=True
        ):
            with stack.client(token) as client:
                live_a_little(client, marker)
        assert traces(stack, GUESTS) == {"files", "postgres", "backup"}
        assert len(keys_naming(stack, "guest")) >= 4
        stack.backup = folder / "older.gz"
        stack.run("backup", stack.backup)
        assert "--confirm owner" in stack.run("me", "erase", check=False).stderr
        assert stack.json("user", "erase", "guest", "--confirm", "guest")["finished"]
        assert owner.erase(confirm="owner").finished
        yield stack


def test_nothing_of_the_erased_can_be_found(erased):
    assert traces(erased, GUESTS) == traces(erased, OWNERS) == set()
    assert traces(erased, KEPT) == {"files", "postgres", "backup"}
    assert keys_naming(erased, "guest") == []
    assert [event["type"] for event in erased.events(user="guest")] == ["user_erased"]


def test_the_name_is_retired_but_the_owner_starts_afresh(erased):
    with erased.client() as owner, erased.client(erased.tokens["guest"]) as guest:
        assert (refusal(guest.me), refusal(owner.add_user, "guest")) == (401, 409)
        assert (owner.cards(), owner.sources()) == ([], [])
        owner.propose(Proposal(key="new", text="A new start"))
        wait_for(owner.cards)
        assert [user.name for user in owner.users()] == ["owner", "stayer"]


def test_ceilings_bind_the_new_account_too(erased):
    with erased.client() as owner:
        assert owner.settings().values["safety.max_per_day"] == 20
        assert owner.ceilings().at_most == {"safety.max_per_day": 20}
        assert refusal(owner.change_settings, {"safety.max_per_day": 21}) == 422


def test_a_rebuild_equals_live_afterwards(erased):
    with erased.client() as owner:
        for operation in ("verify", "rebuild", "verify"):
            reports = list(owner.stream("POST", f"/replay/{operation}"))
            assert all(report.get("equal", True) for report in reports)
    assert traces(erased, GUESTS) == set()


def test_a_restore_elsewhere_finds_the_tombstones_beside_the_key(erased, tmp_path):
    assert GUESTS.encode() in gzip.decompress(erased.backup.read_bytes())
    restored = stack_in(tmp_path / "data")
    said = restored.run("restore", erased.backup, "--key", erased.folder / "secret.key").stdout
    assert "erased: guest, owner" in said
    (restored.folder / "tombstones.jsonl").unlink()
    said = restored.run("restore", erased.backup, "--replace").stdout
    assert "erased: guest, owner" in said, "the log that is replaced has them too"
    with restored, restored.client() as owner, restored.client(erased.tokens["stayer"]) as stayer:
        assert traces(restored, GUESTS) == traces(restored, OWNERS) == set()
        assert (len(stayer.cards()), owner.cards()) == (2, [])
        assert refusal(owner.add_user, "guest") == 409
        assert all(r.get("equal", True) for r in owner.stream("POST", "/replay/verify"))
        assert restored.published() == []
