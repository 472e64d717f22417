"""Each recording is restored into a real stack. In the latest, one person is erased and one ages.

The tests of the latest share its stack, and run in order.
"""

import asyncio
from contextlib import closing, contextmanager
from datetime import timedelta

import pytest

from crosspoll_common import clock
from crosspoll_common.resources import connect
from crosspoll_common.service import SERVICES
from crosspoll_events.accounts import IdentityLinked
from crosspoll_gateway import batches, retention
from crosspoll_gateway.inbox import tell
from crosspoll_outside.outside import Outside
from tests.compat.facts import losses, read, settled
from tests.compat.recording import recordings
from tests.compat.stores import Stores
from tests.compat.world import AGED, ERASED, PERSONAS, SECRET_KEY, stand_ins
from tests.e2e.conftest import SHORT_LEASE
from tests.support.answering import sent
from tests.support.servers import config_for
from tests.support.stack import Stack, wait_for

*OLDER, LATEST = recordings()
NO_MODELS = {f"CROSSPOLL_{name}_MODEL": "off" for name in ("EMBEDDING", "RANKING", "ENTAILMENT")}

# Before adding to one of these, see that retention and erasure reach it, or list it in the manual.
RUNTIMES_TABLES = {
    f"{service}.{table}"
    for service in SERVICES
    for table in ("partitions", "members", "migrations", "states", "outbox")
}
STREAMS = {"EVENTS", "DELIVERY", "RECEIPTS", "OBJ_DOCUMENTS"}
STREAMS |= {"KV_CURSORS", "KV_MARKS", "KV_TOMBSTONES"}
KEPT_FOR_GOOD = {
    *("gateway.users", "gateway.tokens", "gateway.identities", "analyst.prompt_versions"),
    *("knowledge.documents", "knowledge.passages", "knowledge.settings"),
    *("learning_scheduler.interests", "learning_scheduler.removed_interests"),
}
KEEPING_THE_NAME = {"backup user_erased", "stream EVENTS", "file tombstones.jsonl"}
KEEPING_THE_NAME |= {f"table {service}.states" for service in SERVICES}
KEEPING_THE_NAME_A_WHILE = ("file logs/", "file nats/")
LONGEST_IN_REDIS = timedelta(days=7)


@contextmanager
def restored(recording, folder):
    with stand_ins() as outside:
        stack = Stack(folder / "data", **outside.env, **SHORT_LEASE, **NO_MODELS)
        stack.run("restore", recording.backup)
        with stack:
            stack.facts, stack.stores, stack.outside = recording.facts(), Stores(stack), outside
            yield stack


@pytest.fixture(scope="module")
def latest(tmp_path_factory):
    with restored(LATEST, tmp_path_factory.mktemp("restored")) as stack:
        yield stack


def on_the_servers(stack, work):
    async def run():
        config = config_for(stack.stores.addresses, secret_key=SECRET_KEY)
        async with connect(config) as resources:
            return await work(resources)

    return asyncio.run(run())


def assert_whole_and_working(stack):
    for persona in PERSONAS:
        facts = stack.facts[persona.name]
        with stack.client(facts["token"]) as client:
            now = {route: read(client, route) for route in facts["answers"]}
            lost = losses(settled(facts["answers"]), now)
            assert not lost, "\n".join(lost)
            assert client.sync_source(client.sources()[-1].id).problem is None
            card_id = sent(client, f"More {persona.passing} tea?")
            with closing(client.listen(device="laptop")) as arrivals:
                assert card_id in (delivery.card_id for delivery in arrivals)
            client.answer(card_id, "accept")
    with stack.client() as owner:
        assert owner.call("GET", "/parked") == []


@pytest.mark.parametrize("recording", OLDER, ids=lambda each: each.folder.name)
def test_an_older_recording_opens_whole_and_goes_on_working(recording, tmp_path):
    with restored(recording, tmp_path) as stack:
        assert_whole_and_working(stack)


def test_the_latest_recording_opens_whole_and_goes_on_working(latest):
    assert_whole_and_working(latest)


def test_erasure_leaves_only_the_name(latest):
    stores, words = latest.stores, (ERASED.lasting, ERASED.passing)

    async def sign_in_and_search(resources):
        """A backup brings nothing back into Redis."""
        identity = IdentityLinked(issuer="https://id.example", subject=ERASED.lasting)
        await tell(resources, "gateway", ERASED.name, identity)
        internet = latest.outside.internet
        internet.publish("A tower", f"The {ERASED.passing} tower is 41 metres tall.")
        settings = internet.settings(crosspoll_tavily_allowance="10/minute, 100/day")
        async with Outside.open(resources, settings) as outside:
            assert await outside.search("tavily", f"{ERASED.passing} tower", user=ERASED.name)

    on_the_servers(latest, sign_in_and_search)
    before = stores.contents()
    assert {place.split()[0] for place in before.holding(*words)} == {
        *("table", "key", "backup", "file")
    }
    assert "table gateway.identities" in before.holding(*words)
    assert any(place.startswith("key crosspoll:allow") for place in before.holding(ERASED.name))
    assert all(0 <= left <= LONGEST_IN_REDIS.total_seconds() for left in stores.lifetimes())

    with latest.client() as owner:
        wait_for(lambda: owner.erase(ERASED.name, confirm=ERASED.name).finished)
    after = stores.contents()
    assert after.holding(*words) == set()
    named = after.holding(ERASED.name)
    assert {each for each in named if not each.startswith(KEEPING_THE_NAME_A_WHILE)} == (
        KEEPING_THE_NAME
    )


def test_retention_leaves_only_what_is_kept_for_good(latest, monkeypatch):
    monkeypatch.setattr(batches, "UNCLAIMED_FOR", timedelta(0))  # It goes by the real clock.

    async def let_a_year_pass(resources):
        later = clock.now() + timedelta(days=400)
        await resources.deliveries.expire(later)
        return await retention.expire(resources, later)

    assert on_the_servers(latest, let_a_year_pass).users_postponed == ()
    contents = latest.stores.contents()
    assert contents.holding(AGED.passing) == set()
    places = map(str.split, contents.holding(AGED.name))
    tables = {name for kind, name in places if kind == "table"}
    assert {"knowledge.documents"} < tables - RUNTIMES_TABLES <= KEPT_FOR_GOOD


def test_verify_finds_all_equal_and_nothing_is_stored_where_it_does_not_look(latest):
    """It goes by `Rules.tables`, as retention and erasure do."""
    with latest.client() as owner:
        reports = [each for each in owner.stream("POST", "/replay/verify") if "equal" in each]
    verified = {f"{r['service']}.{table['table']}": table for r in reports for table in r["tables"]}
    assert sorted(report["service"] for report in reports) == sorted(SERVICES)
    assert [name for name, table in verified.items() if table["differing"]] == []
    assert set(latest.stores.tables()) == RUNTIMES_TABLES | verified.keys()
    assert set(latest.stores.streams()) == STREAMS
