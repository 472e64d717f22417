"""What is read from a conversation, wherever it is kept."""

from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosspoll_collector.connectors.openclaw import CONNECTOR
from crosspoll_collector.connectors.openclaw.turns import MAIN, Scope, messages_in
from crosspoll_collector.connectors.openclaw.wording import spoken
from crosspoll_collector.conversation import conversation_context
from crosspoll_common.errors import Problem
from tests.support.errands import NOW, read
from tests.support.openclaw import FakeOpenClaw, entries, write_database, write_transcript
from tests.support.outside import Reply

SCOPE = Scope(NOW - timedelta(days=30), NOW)
METADATA = '\n```json\n{"sender": "Ana"}\n```\n\n'


def timed(*turns):
    return [(NOW - timedelta(minutes=len(turns) - n), *turn) for n, turn in enumerate(turns)]


def kept(*turns):
    return [m.text for m in messages_in(reversed(entries(timed(*turns))), MAIN, SCOPE)]


@pytest.fixture
def gateway():
    with FakeOpenClaw() as fake:
        yield fake


async def history(gateway, trusted=True, **options):
    options = {"url": gateway.url, "token": gateway.token} | options
    return await read(CONNECTOR, options, trusted=trusted)


async def test_every_way_in_gives_the_same_reading(tmp_path, gateway):
    gateway.page_size = 2
    gateway.turns = turns = [
        (NOW - timedelta(days=31), "user", "Long ago"),
        *timed(
            ("user", "Is the budget ready?"),
            ("toolResult", "budget.xlsx"),
            ("assistant", "It is."),
            ("user", "System: [09:00] [crosspoll] Leave by 5"),
            ("assistant", "Time to go soon!"),
            ("user", "Thanks"),
        ),
    ]
    write_transcript(tmp_path / "lines", turns)
    write_database(tmp_path / "plain", turns)
    write_database(tmp_path / "packed", turns, packed=True)
    reading = await history(gateway)
    assert [(m.role, m.text) for m in reading.messages] == [
        ("user", "Is the budget ready?"),
        ("assistant", "It is."),
        ("user", "Thanks"),
    ]
    for name in ("lines", "plain", "packed"):
        assert await read(CONNECTOR, {"folder": str(tmp_path / name)}) == reading


@pytest.mark.parametrize(
    "prompt",
    [
        ("user", "[crosspoll] Leave by 5"),
        (
            "user",
            f"Replied message (untrusted, for context):{METADATA.replace('Ana', '[crosspoll]')}ok",
        ),
        ("user", "[OpenClaw heartbeat poll]"),
        ("user", "Read HEARTBEAT.md if it exists."),
        ("user", "System: [2026-06-01 08:00] Exec finished"),
        ("user", "[cron:42 digest] Summarise the news"),
        ("user", '<<<EXTERNAL_UNTRUSTED_CONTENT id="1">>> Mail'),
        ("user", 'Conversation info:\n```json\n{"is_group_chat": true}\n```\nhi all'),
        ("user", "Status?", {"provenance": {"kind": "inter_session"}}),
        ("user", "/status"),
    ],
)
def test_a_turn_that_is_not_the_owners_goes_with_all_its_replies(prompt):
    relayed = [("assistant", "Checking."), ("toolResult", "ok"), ("assistant", "Go soon?")]
    assert kept(("user", "Before"), prompt, *relayed, ("user", "After")) == ["Before", "After"]


@pytest.mark.parametrize(
    "turn",
    [
        ("assistant", "⏰ **[crosspoll]** Leave by 5"),
        ("assistant", "Leave by 5", {"provider": "openclaw", "model": "delivery-mirror"}),
        ("assistant", "NO_REPLY"),
        ("assistant", "All quiet. HEARTBEAT_OK"),
        ("assistant", "", {"content": [{"type": "thinking", "thinking": "Hm"}]}),
    ],
)
def test_deliveries_and_silences_are_dropped_alone(turn):
    assert kept(("user", "Hi"), ("assistant", "Hello"), turn) == ["Hi", "Hello"]


@pytest.mark.parametrize(
    "raw",
    [
        f"Conversation info: ⟦openclaw:ctx⟧{METADATA}Book it",
        f"Sender (untrusted metadata):{METADATA}" * 2 + "Book it",
        "Chat history: ⟦openclaw:ctx⟧\nAna: hello\n\nBook it",
        "[Mon 2026-06-01 09:00 UTC] Book it\n[message_id: 7]",
        "System: [2026-06-01 08:00] Node connected\n\nBook it",
        "<think>Which one?</think><final>[[reply_to_current]] Book it</final>",
        "Book\u202e \x00 it\ud800",
    ],
)
def test_wrapping_is_taken_off(raw):
    assert spoken(raw) == "Book it"


@pytest.mark.parametrize("body", ["A long answer. " * 300, "```\n" + "code()\n" * 300 + "```\n"])
def test_a_long_message_is_cut_but_keeps_its_closing_question(body):
    turns = timed(("assistant", body + "Which date works for you?"))
    messages = messages_in(reversed(entries(turns)), MAIN, SCOPE)
    assert len(messages[0].text) <= 1000
    found = conversation_context(messages, [], NOW, 10)
    assert found.pending_questions == ("Which date works for you?",)


async def test_paging_stops_at_the_latest_two_hundred(gateway):
    gateway.turns, gateway.page_size = timed(*[("user", f"No. {n}") for n in range(500)]), 120
    reading = await history(gateway)
    assert [m.text for m in reading.messages] == [f"No. {n}" for n in range(300, 500)]
    assert len(gateway.requests) == 2


async def test_a_cursor_that_repeats_ends_the_paging(gateway):
    gateway.scripted = [Reply({"messages": [], "hasMore": True, "nextCursor": "7"})] * 5
    assert (await history(gateway)).messages == ()
    assert len(gateway.requests) == 2


async def test_a_reply_to_a_prompt_that_the_gateway_hides_is_dropped(gateway):
    relayed = ("assistant", "Time to go!", {"__openclaw": {"turnBoundary": True}})
    gateway.turns = timed(("user", "Hi"), ("assistant", "Hello"), relayed)
    assert [m.text for m in (await history(gateway)).messages] == ["Hi", "Hello"]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply(status=401), "refuses the token"),
        (Reply(status=404), "sessions=KEY"),
        (Reply(status=409), "not migrated"),
        (Reply(b"gateway-secret", 503), "not ready"),
        (Reply(b"<html>"), "Check the url"),
    ],
)
async def test_the_gateways_errors_are_explained_without_the_token(gateway, reply, words):
    gateway.scripted.append(reply)
    with pytest.raises(Problem, match=words) as raised:
        await history(gateway)
    assert gateway.token not in str(raised.value)


async def test_an_untrusted_account_reaches_neither_files_nor_a_local_gateway(gateway, tmp_path):
    with pytest.raises(Problem, match="private or local"):
        await history(gateway, trusted=False)
    with pytest.raises(Problem, match="may not read"):
        await read(CONNECTOR, {"folder": str(tmp_path)}, trusted=False)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"url": "http://127.0.0.1:1"}, "both url"),
        ({"url": "127.0.0.1", "token": "t"}, "gateway's address"),
        ({"url": "ws://127.0.0.1:1", "token": "t", "folder": "/x"}, "not both"),
        ({"url": "ws://127.0.0.1:1", "token": "t…"}, "Copy it again"),
        ({"folder": "state"}, "whole path"),
    ],
)
def test_options_that_cannot_work_are_refused(options, words):
    with pytest.raises(Problem, match=words):
        CONNECTOR.options.parse(options)


junk = st.none() | st.floats() | st.text(max_size=8) | st.lists(st.integers(), max_size=1)
blocks = st.lists(junk | st.fixed_dictionaries({"type": st.just("text"), "text": junk}), max_size=2)
turns = st.fixed_dictionaries(
    {"role": st.sampled_from(["user", "assistant"]) | junk, "content": junk | blocks},
    optional={"provenance": junk, "model": junk, "timestamp": st.just(NOW.timestamp()) | junk},
)
any_entry = st.fixed_dictionaries(
    {"type": st.just("message"), "message": turns | junk}, optional={"id": junk, "timestamp": junk}
)


@settings(max_examples=60)
@given(st.lists(any_entry, max_size=4))
def test_any_entries_give_only_messages_that_can_be_stored(found):
    for message in messages_in(found, MAIN, SCOPE):
        assert message.text
        assert message.model_dump_json()
