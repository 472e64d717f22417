"""Against a real ntfy server."""

import json
from datetime import timedelta

import pytest

from crosspoll_common import clock
from crosspoll_common.answer_tokens import Ticket
from tests.support.carriers import HOSTILE, USER, delivery
from tests.support.ntfy import NtfyServer, Phone
from tests.support.outside import Reply

# A user needs a password hash, though the tests sign in by token.
HASH = "$2a$10$YLiO8U21sX1uhZamTLJXHuxgVC0Z/GKISibrKCLohPgtG7yIxSk4C"
OURS, BUTTONS = f"tk_{'a' * 29}", f"tk_{'b' * 29}"


@pytest.fixture(scope="module")
def ntfy(tmp_path_factory):
    with NtfyServer(tmp_path_factory.mktemp("ntfy")) as server:
        yield server


@pytest.fixture
async def phone(ntfy, courier):
    courier.configure(ntfy_url=ntfy.url)
    return Phone((await courier.pair("ntfy", trusted=False)).link)


async def test_a_card_has_three_buttons_whose_token_the_relay_cannot_read(courier, phone):
    await courier.push(accept_label="Yes, prepare", urgency="immediate", url="http://127.0.0.1/j")
    [shown] = phone.notifications()
    assert (shown["title"], shown["message"]) == (delivery().title, delivery().body)
    assert (shown["priority"], shown["click"]) == (4, "http://127.0.0.1/j")
    assert [button["label"] for button in shown["actions"]] == ["Yes, prepare", "Dismiss", "Later"]

    answer, token = phone.press(shown, "Later").json()["message"].split()
    ticket = Ticket.of(token, courier.resources.secrets)
    assert (answer, ticket.user, ticket.card_id) == ("later", USER, delivery().card_id)
    assert delivery().card_id not in json.dumps(shown)
    assert not Ticket.of(courier.channel.sealed_options, courier.resources.secrets)


@pytest.mark.parametrize(("urgency", "priority"), [("soon", 2), ("immediate", 4)])
async def test_a_subtle_suggestion_makes_no_sound_unless_urgent(courier, phone, urgency, priority):
    await courier.push(tier="subtle_suggestion", urgency=urgency)
    assert [shown["priority"] for shown in phone.notifications()] == [priority]


async def test_each_pairing_has_topics_of_its_own(courier, phone):
    first, second = await courier.pair("ntfy"), await courier.pair("ntfy")
    topics = {each.options[name] for each in (first, second) for name in ("topic", "answers_topic")}
    assert len(topics) == 4


async def test_a_repeat_replaces_an_update_is_quiet_and_a_withdrawal_clears(courier, phone):
    await courier.push()
    handle = (await courier.push()).handle
    await courier.push(kind="update", revision=2, handle=handle, body="It moved to Room 5.")
    [shown] = phone.notifications()
    assert (shown["message"], shown["priority"]) == ("It moved to Room 5.", 2)
    assert (await courier.push(kind="withdraw", revision=3, handle=handle)).outcome == "taken"
    assert not phone.notifications()


@pytest.mark.parametrize("title", [HOSTILE, "=?UTF-8?B?SGk=?= {{.x}} \\n"])
async def test_a_meetings_title_stays_text(courier, phone, title):
    await courier.push(title=title, body=f"{title} is at 10.", url="javascript:alert(1)")
    [shown] = phone.notifications()
    assert (shown["title"], shown["message"]) == (" ".join(title.split()), f"{title} is at 10.")
    assert not shown.keys() & {"content_type", "click", "attachment"}


@pytest.mark.parametrize("title", ["Start a pomodoro?", "Start a…"])
async def test_a_title_that_only_repeats_the_text_is_not_shown(courier, phone, title):
    await courier.push(title=title, body="Start a pomodoro?\nRuns: set_timer")
    [shown] = phone.notifications()
    assert shown["title"] == "crosspoll"


@pytest.mark.parametrize("filler", ["会", "<", "word "])
async def test_a_long_card_fits_a_push_with_all_that_it_runs(courier, phone, filler):
    link = f"http://127.0.0.1/{'x' * 900}"
    await courier.push(
        title=f"A {filler * 200}", body=f"{filler * 4_000}\nRuns: set_timer", url=link
    )
    [shown] = phone.notifications()
    assert shown["message"].endswith("…\nRuns: set_timer")
    assert len(json.dumps(shown, ensure_ascii=False).encode()) < 4_000


async def test_a_protected_server_works_and_its_token_stays_out_of_the_card(courier, tmp_path):
    with NtfyServer(
        tmp_path,
        auth_file=str(tmp_path / "users.db"),
        auth_default_access="deny-all",
        auth_users=[f"crosspoll:{HASH}:user", f"buttons:{HASH}:user"],
        auth_access=["crosspoll:cards:rw", "crosspoll:answers:ro", "buttons:answers:wo"],
        auth_tokens=[f"crosspoll:{OURS}", f"buttons:{BUTTONS}"],
    ) as server:
        where = {"server": server.url, "topic": "cards", "answers_topic": "answers"}
        await courier.pair("ntfy", **where)
        assert "Check the channel's token" in (await courier.push()).problem
        paired = await courier.pair("ntfy", **where, token=OURS, button_token=BUTTONS)
        await courier.push()
        phone = Phone(paired.link, token=OURS)
        [shown] = phone.notifications()
        assert phone.press(shown, "Yes").is_success
        assert OURS not in json.dumps(shown)


async def test_a_spent_daily_quota_pauses_until_midnight(courier, tmp_path):
    with NtfyServer(tmp_path, visitor_message_daily_limit=1) as server:
        await courier.pair("ntfy", server=server.url)
        taken, over = await courier.push(), await courier.push()
    assert (taken.outcome, over.outcome) == ("taken", "failed")
    assert "today" in over.problem
    assert over.retry_at.hour == 0
    assert over.retry_at < clock.now() + timedelta(days=1, minutes=1)


async def test_a_server_too_old_to_change_a_message_is_not_sent_a_second(courier, receiver):
    receiver.scripted = [Reply({"id": "abc", "event": "message"})]
    await courier.pair("ntfy", server=receiver.url)
    handle = (await courier.push()).handle
    for kind in ("update", "withdraw"):
        assert (await courier.push(kind=kind, handle=handle)).outcome == "taken"
    assert len(receiver.requests) == 1


async def test_a_server_that_is_not_ntfy_has_not_taken_the_card(courier, receiver):
    await courier.pair("ntfy", server=receiver.url)
    assert "not an ntfy server" in (await courier.push()).problem
