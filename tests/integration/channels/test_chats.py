"""Discord, OpenClaw, VisionClaw and Apprise."""

import logging
import re
from datetime import timedelta

import pytest

from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_events.observations import OWN_MARK
from tests.support.carriers import HOSTILE, SECRET, FakeDiscord, FakeOpenClawTools, FakeVisionClaw
from tests.support.outside import Reply

PUBLIC = "https://127.0.0.1:8443"


def live_markup(text):
    """What markdown would still act on."""
    inert = r"\\.|<https?://[^\s<>]+>|@\u200b"
    return re.findall(r"[*_~`|<>\[\]@]|^\s*[#-]", re.sub(inert, ".", text), re.MULTILINE)


@pytest.fixture
async def discord(courier):
    with FakeDiscord() as fake:
        await courier.pair("discord", url=f"{fake.options['url']}?thread_id=9")
        yield fake


@pytest.fixture
async def openclaw(courier):
    with FakeOpenClawTools() as fake:
        await courier.pair("openclaw", **fake.options)
        yield fake


@pytest.fixture
def apprise_url(receiver):
    return receiver.options["url"].replace("http", "json")


@pytest.mark.parametrize(("tier", "flags"), [("subtle_suggestion", 4_100), ("prominent_card", 4)])
async def test_discord_pushes_no_subtle_suggestion(courier, discord, tier, flags):
    await courier.push(tier=tier)
    assert [message["flags"] for message in discord.messages.values()] == [flags]


async def test_discord_confirms_edits_and_deletes_a_message_in_its_thread(courier, discord):
    handle = (await courier.push()).handle
    await courier.push(kind="update", handle=handle, body="Join: http://127.0.0.1/a_b_c")
    assert [message["content"] for message in discord.messages.values()] == [
        "**Design review at 10:00**\nJoin: <http://127.0.0.1/a_b_c>"
    ]
    await courier.push(kind="withdraw", handle=handle)
    assert not discord.messages
    assert {request.query["thread_id"] for request in discord.requests} == {"9"}


async def test_a_meetings_title_stays_text_in_discord(courier, discord):
    await courier.push(title=HOSTILE, body=f"{HOSTILE}\n> quote\n-# small\n||x|| `y` \\*z\\*")
    [message] = discord.messages.values()
    heading, _, body = message["content"].partition("\n")
    assert not live_markup(heading[2:-2] + "\n" + body)
    assert "X-Header" in heading
    assert message["allowed_mentions"] == {"parse": []}


@pytest.mark.parametrize("filler", ["*", "🎉"])
async def test_a_long_card_fits_discord_with_what_it_runs_and_its_link(courier, discord, filler):
    courier.configure(public_url=PUBLIC)
    await courier.push(title=f"A {filler * 200}", body=f"{filler * 4_000}\nRuns: remind")
    [message] = discord.messages.values()
    assert f"…\nRuns: remind\n[Answer](<{PUBLIC}/v1/answers/" in message["content"]


async def test_a_chat_is_not_told_the_same_words_twice(courier, discord):
    await courier.push(title="Stretch?", body="Stretch?")
    assert [message["content"] for message in discord.messages.values()] == ["Stretch?"]


async def test_discords_own_pause_is_honoured(courier, discord):
    discord.scripted = [Reply({"retry_after": 64.5, "global": False}, 429)]
    before, ended = clock.now(), await courier.push()
    assert before <= ended.retry_at - timedelta(seconds=64.5) <= clock.now()


async def test_a_deleted_discord_webhook_is_gone_but_not_for_a_deleted_message(courier, discord):
    assert (await courier.push(kind="withdraw", handle="404")).outcome == "taken"
    discord.path = "/deleted"
    assert (await courier.push()).outcome == "gone"


async def test_openclaw_is_sent_the_marked_words_by_its_tool_and_not_its_agent(courier, openclaw):
    assert (await courier.push(title="Rain", body="Leave by 5.")).outcome == "taken"
    assert (await courier.push(kind="withdraw")).outcome == "taken"
    [request] = openclaw.requests
    assert request.path == "/tools/invoke"
    assert request.json["args"] == {
        "channel": "telegram",
        "target": "42",
        "message": f"{OWN_MARK} Rain: Leave by 5.",
    }


async def test_a_meetings_title_stays_text_in_openclaw(courier, openclaw):
    directives = "\nMEDIA:/notes.txt \\nmedia: x [[audio_as_voice]] ![](http://127.0.0.1/i.png)"
    await courier.push(title=HOSTILE, body=HOSTILE + directives + "*" * 4_000)
    message = openclaw.requests[0].json["args"]["message"]
    assert not live_markup(message.removeprefix(OWN_MARK))
    assert not re.search(r"media:|\[\[|\n|\\n", message, re.IGNORECASE)
    assert len(message) < 2_000


async def test_openclaw_can_refuse_by_policy_or_inside_a_success(courier, openclaw):
    openclaw.scripted = [Reply(status=404), Reply({"ok": False})]
    by_policy, inside = await courier.push(), await courier.push()
    assert (by_policy.outcome, inside.outcome) == ("refused", "refused")
    assert "tool policy" in by_policy.problem


async def test_visionclaw_queues_a_quoted_brief_that_nobody_hears_yet(courier):
    with FakeVisionClaw() as glasses:
        await courier.pair("visionclaw", **glasses.options)
        ended = await courier.push(body=f'"{HOSTILE}')
    assert (ended.outcome, ended.unattended) == ("taken", True)
    assert re.fullmatch(r'[\w ]+: "Plan at everyone[\w .]+"', glasses.requests[0].json["text"])


async def test_apprise_sends_plain_text_that_mentions_nobody(courier, receiver, apprise_url):
    courier.configure(public_url=PUBLIC)
    assert (await courier.pair("apprise", url=apprise_url)).label == "JSON"
    assert (await courier.push(title=f"On {HOSTILE}", body=HOSTILE)).outcome == "taken"
    sent = receiver.requests[0].json
    assert sent["message"].replace("\u200b", "").startswith(f"{HOSTILE}\nAnswer: {PUBLIC}/v1/")
    assert not re.search(r"@everyone|<@1>", sent["title"] + sent["message"])
    assert "\n" not in sent["title"]


@pytest.mark.parametrize(("form", "raw"), [("html", "<b>"), ("markdown", "**now**")])
async def test_apprise_escapes_for_a_service_that_reads_markup(
    courier, receiver, apprise_url, form, raw
):
    await courier.pair("apprise", url=f"{apprise_url}?format={form}")
    await courier.push(body=HOSTILE)
    assert raw not in receiver.requests[0].json["message"]


async def test_apprise_fails_without_telling_its_url(courier, receiver, apprise_url, caplog):
    caplog.set_level(logging.DEBUG)
    receiver.scripted = [Reply(SECRET.encode(), 500)]
    await courier.pair("apprise", url=apprise_url)
    ended = await courier.push()
    assert ended.outcome == "failed"
    assert SECRET not in ended.problem + caplog.text


async def test_apprise_is_only_for_those_who_may_use_the_host(courier, receiver, apprise_url):
    with pytest.raises(Problem, match="ask the operator"):
        await courier.pair("apprise", trusted=False, url=apprise_url)
    courier.configure(allow_private_sources=True)
    await courier.pair("apprise", trusted=False, url=apprise_url)
    courier.configure()
    assert (await courier.push()).outcome == "refused"
    assert not receiver.requests
