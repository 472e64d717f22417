"""Expire, drop the database, rebuild, compare: on more than a year of one person's life."""

import asyncio
import shutil
from datetime import datetime, timedelta

import asyncpg
import pytest

from crosspoll_cli.previewing import cards_of, simulate
from crosspoll_cli.stack import saved_addresses
from crosspoll_common import clock
from crosspoll_common.exports import as_line, exported
from crosspoll_common.service import SERVICES
from crosspoll_events import EVENT_TYPES
from crosspoll_events.accounts import UserAdded
from crosspoll_events.cards import CardAnswered
from crosspoll_events.predictions import PredictionProposed
from crosspoll_events.settings_text import checked, resolve
from crosspoll_events.sources import SourceRemoved
from crosspoll_events.subjects import event_subject
from tests.e2e.conftest import SHORT_LEASE
from tests.e2e.test_operating import publish
from tests.support.calendars import calendar, meeting
from tests.support.stack import Stack, wait_for

AGES = (400, 200, 60, 10)
DAYS_KEPT = {"context_frames_days": 30, "predictions_days": 90, "feedback_days": 365}


def a_long_life(now):
    """At each of the ages, in days: a meeting, and a suggestion that is turned down."""
    starts = [now - timedelta(days=age) for age in AGES]
    meetings = [
        meeting(f"Meeting aged {age}", start) for age, start in zip(AGES, starts, strict=True)
    ]
    settings = resolve(
        checked(
            {
                "delivery.quiet_hours": "off",
                "rules.morning_brief": "off",
                "rules.early_start": "off",
            }
        )
    )
    life = simulate({"work.ics": calendar(*meetings)}, settings, starts[0] - timedelta(hours=1))
    life.tell(UserAdded(operator=True))
    for age, start in zip(AGES, starts, strict=True):
        life.sleep_until(start - timedelta(minutes=20))
        life.run_until(start + timedelta(minutes=5))
        expiry = life.now + timedelta(hours=1)
        life.tell(
            PredictionProposed(
                key=str(age),
                text=f"Idea aged {age}",
                urgency="soon",
                confidence=1,
                expires_at=expiry,
            )
        )
        reason = "never_again" if age == AGES[0] else "not_relevant"
        life.tell(CardAnswered(card_id=cards_of(life)[0][-1].id, answer="dismiss", reason=reason))
    life.tell(SourceRemoved(source_id="work.ics"))
    return life


@pytest.fixture
def aged(tmp_path):
    lines = [as_line(exported(record)) for record in a_long_life(clock.now()).log]
    (tmp_path / "life.jsonl").write_bytes(b"\n".join(lines))
    stack = Stack(tmp_path / "data", **SHORT_LEASE)
    stack.run("events", "import", tmp_path / "life.jsonl")
    with stack:
        wait_for(lambda: stack.events("retention_applied"))  # Nobody asked for it.
        yield stack


def everything_in_postgres(stack):
    async def read():
        connection = await asyncpg.connect(saved_addresses(stack.folder).postgres_url)
        tables = await connection.fetch(
            """
            SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname = ANY($1)
              AND tablename NOT IN ('partitions', 'members', 'outbox', 'migrations')
            """,
            SERVICES,
        )
        found = {}
        for (table,) in tables:
            columns = "user_id, state::jsonb" if table.endswith(".states") else "*"
            found[table] = sorted(
                map(str, await connection.fetch(f"SELECT {columns} FROM {table}"))
            )
        await connection.close()
        return found

    return asyncio.run(read())


def test_what_has_expired_goes_and_what_is_left_rebuilds_to_the_same(aged):
    for event in aged.events():
        age = clock.now() - datetime.fromisoformat(event["time"])
        assert age.days < DAYS_KEPT.get(EVENT_TYPES[event["type"]].retention, 9_999)
    with aged.client() as client:
        titles = [card.title.partition(" at ")[0] for card in client.cards()]
        assert titles == ["Idea aged 10", "Meeting aged 10", "Idea aged 60", "Meeting aged 60"]
        assert [mute.title for mute in client.mutes()] == ["Idea aged 400"]
        assert client.why(client.cards()[-1].id).frame is None
    assert len(aged.events("feedback_recorded")) == 6
    on_disk = b"".join(path.read_bytes() for path in (aged.folder / "nats").rglob("*.blk"))
    assert b"Meeting aged 200" in on_disk
    assert b"Meeting aged 400" not in on_disk

    aged.run("replay", "--verify")
    before = everything_in_postgres(aged)
    aged.stop()
    shutil.rmtree(aged.folder / "postgres")
    aged.start()
    assert everything_in_postgres(aged) == before
    assert aged.published() == []


def test_a_shorter_setting_applies_but_never_under_a_parked_user(aged):
    aged.run("settings", "set", "retention.predictions_days=5")
    sequence = publish(aged, event_subject("owner", "card_answered"), b"?")
    wait_for(lambda: aged.json("parked", "list"))
    assert "Nothing was deleted for owner" in aged.run("expire", check=False).stderr
    assert aged.events("card_approved")

    aged.run("parked", "skip", sequence)
    assert aged.json("expire")["eventsDeleted"] > 0
    assert aged.events("card_approved") == aged.json("cards") == []
    assert sorted(event["source"] for event in aged.events("state_saved")) == sorted(SERVICES)
    aged.run("replay", "--verify")
