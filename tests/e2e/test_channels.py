"""A real stack, a real ntfy server and a real TLS proxy. The test presses the phone's buttons."""

import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import pytest

from crosspoll_client import ClientError, Proposal
from crosspoll_events.predictions import Action
from tests.e2e.conftest import ANY_HOUR
from tests.support.calendars import ORGANISER, calendar, just_ended
from tests.support.carriers import SECRET, Receiver
from tests.support.ntfy import NtfyServer, Phone
from tests.support.outside import Reply
from tests.support.stack import Stack, wait_for
from tests.support.tls_proxy import TlsProxy

_numbers = itertools.count(1)


@pytest.fixture(scope="module")
def ntfy(tmp_path_factory):
    with NtfyServer(tmp_path_factory.mktemp("ntfy")) as server:
        yield server


@pytest.fixture(scope="module")
def laptop(tmp_path_factory, ntfy):
    """It has no public address."""
    with Stack(tmp_path_factory.mktemp("laptop") / "data", **ANY_HOUR, **ntfy.env) as running:
        yield running


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    return TlsProxy(tmp_path_factory.mktemp("proxy"))


@pytest.fixture(scope="module")
def server(tmp_path_factory, ntfy, proxy):
    folder = tmp_path_factory.mktemp("server") / "data"
    with (
        Stack(folder, "--public-url", proxy.url, **ANY_HOUR, **ntfy.env) as running,
        proxy.in_front_of(running.url),
    ):
        yield running


@pytest.fixture
def browser(proxy):
    with httpx.Client(verify=proxy.trust, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def join(proxy):
    """A new user of a stack, who has paired a phone."""
    clients = []

    def add(stack, operator=False):
        with stack.client() as owner:
            added = owner.add_user(f"caller{next(_numbers)}", operator=operator)
        clients.append(client := stack.client(added.token))
        phone = Phone(client.add_channel("ntfy").link, verify=proxy.trust)
        env = {"CROSSPOLL_TOKEN": added.token}
        return SimpleNamespace(name=added.user, client=client, phone=phone, env=env)

    yield add
    for client in clients:
        client.close()


def buzz(person, text="Time to stretch.", **more):
    """Returns the card's id, and its notification."""
    usual = {"urgency": "immediate", "confidence": 1, "action": Action(type="suggest")}
    proposal = Proposal(key=text, text=text, **usual | more)
    return person.client.propose(proposal), person.phone.wait_for_notification(text)


def becomes(person, card_id, status):
    wait_for(lambda: person.client.card(card_id).status == status)


def page_of(notification):
    return notification["actions"][0]["url"].partition("?")[0]


def test_each_button_answers_its_card_through_the_relay_once(laptop, join):
    me, stranger = join(laptop), join(laptop)
    their_id, theirs = buzz(stranger)
    cards = {label: buzz(me, f"Press {label}.") for label in ("Later", "Dismiss", "Yes")}
    their_token = theirs["actions"][0]["body"]
    for noise in ("hello", "accept v1.AAAA", "accept é", their_token):
        httpx.post(cards["Yes"][1]["actions"][0]["url"], content=noise, trust_env=False)
    for label, (_, notification) in cards.items():
        me.phone.press(notification, label)
        me.phone.press(notification, "Dismiss")

    becomes(me, cards["Yes"][0], "accepted")
    assert me.client.card(cards["Dismiss"][0]).status == "rejected"
    assert me.client.card(cards["Later"][0]).snoozed_until
    assert stranger.client.card(their_id).status == "delivered"
    wait_for(lambda: not me.phone.notifications())
    answers = laptop.events("card_answered", user=me.name)
    assert [event["correlationId"] for event in answers] == [
        me.client.why(card_id).correlation_id for card_id, _ in cards.values()
    ]


def test_the_command_pairs_tests_and_removes(laptop, join):
    me = join(laptop, operator=True)
    added = laptop.run("channel", "add", "ntfy", "--name", "watch", **me.env).stdout
    assert "█" in added
    assert "can read your cards" in added
    assert "took the test card" in laptop.run("channel", "test", "watch", **me.env).stdout
    with Receiver() as receiver:
        receiver.scripted = [Reply(status=410)]
        me.client.add_channel("webhook", receiver.options)
        failed = laptop.run("channel", "test", "webhook", check=False, **me.env)
    assert (failed.returncode, "answered 410" in failed.stderr) == (1, True)
    laptop.run("channel", "remove", "phone", **me.env)
    listed = me.client.call("GET", "/channels")
    assert [(each["channel"], each["gone"]) for each in listed] == [
        ("watch", False),
        ("webhook", True),
    ]
    assert SECRET not in json.dumps([listed, laptop.up.lines, laptop.events(user=me.name)])


def test_channels_are_each_users_own_and_limited(laptop, join):
    me, other = join(laptop), join(laptop)

    def status_of(attempt, *arguments, **named):
        try:
            attempt(*arguments, **named)
        except ClientError as refusal:
            return refusal.status

    with ThreadPoolExecutor(4) as pool:
        names = [f"n{number}" for number in range(12)]
        statuses = pool.map(lambda n: status_of(me.client.add_channel, "ntfy", name=n), names)
        assert [status for status in statuses if status] == [409] * 3
    assert not status_of(me.client.add_channel, "ntfy")
    assert [channel.channel for channel in other.client.channels()] == ["phone"]
    assert status_of(other.client.remove_channel, "n0") == 404
    assert status_of(other.client.add_channel, "ntfy", name="acc") == 422
    assert status_of(other.client.add_channel, "webhook", {"url": laptop.url}) == 422


def test_an_accepted_card_calls_a_webhook_that_carries_no_cards(laptop, join):
    me = join(laptop, operator=True)
    call = {"command": "webhook", "args": {"channel": "door", "data": {"open": True}}}
    with Receiver() as door:
        me.client.add_channel("webhook", door.options, name="door", carries="none")
        card_id, shown = buzz(me, action=Action(type="execute", payload=call))
        assert shown["message"].endswith('Runs: webhook channel="door" data={"open": true}')
        me.phone.press(shown, shown["actions"][0]["label"])
        wait_for(lambda: (result := me.client.card(card_id).result) and result.outcome == "done")
    assert [request.json["data"]["arguments"] for request in door.requests] == [{"open": True}]


def test_a_press_made_while_the_host_was_off_counts_unless_its_user_is_disabled(laptop, join):
    me, disabled = join(laptop), join(laptop)
    (card_id, mine), (_, theirs) = buzz(me), buzz(disabled)
    wait_for(lambda: me.client.channels()[0].taken_at and disabled.client.channels()[0].taken_at)
    with laptop.client() as owner:
        owner.disable_user(disabled.name)
    laptop.stop()
    disabled.phone.press(theirs, "Yes")
    me.phone.press(mine, "Yes")
    laptop.start()
    becomes(me, card_id, "accepted")
    assert not laptop.events("card_answered", user=disabled.name)


def test_with_a_public_address_a_button_calls_the_gateway_once(server, proxy, join):
    me = join(server)
    (card_id, shown), (other_id, _) = buzz(me), buzz(me, "Another.")
    assert page_of(shown).startswith(f"{proxy.url}/v1/answers/")
    with ThreadPoolExecutor(4) as pool:
        presses = pool.map(lambda _: me.phone.press(shown, "Yes").status_code, range(4))
        assert sorted(presses) == [204, 410, 410, 410]
    assert me.phone.press(shown, "Dismiss").status_code == 410
    assert [me.client.card(each).status for each in (card_id, other_id)] == [
        "accepted",
        "delivered",
    ]


def test_a_note_is_written_on_the_page_that_its_notification_opens(server, join, browser):
    me = join(server)
    me.client.change_settings({"email": ORGANISER, "delivery.default_channel": "phone"})
    me.client.upload_source("work.ics", calendar(just_ended("Budget", "Ana Ruiz")))
    shown = me.phone.wait_for_notification("one-line note")
    assert [each["label"] for each in shown["actions"]] == ["Write a note", "Dismiss", "Later"]
    assert '<input name="note"' in browser.get(shown["click"]).text

    keep, html = f"{page_of(shown)}?answer=accept", {"Accept": "text/html"}
    assert browser.post(keep, data={"note": " "}, headers=html).status_code == 422
    assert "is kept" in browser.post(keep, data={"note": "Café & co"}, headers=html).text
    [note] = wait_for(lambda: server.events("note_kept", user=me.name))
    assert note["data"]["text"] == "Café & co"


def test_a_link_preview_never_answers_but_the_pages_button_does(server, join, browser):
    me = join(server)
    card_id, shown = buzz(me, "<script>x</script> @everyone", title="<img src=x>")
    for method in ("HEAD", "GET"):
        page = browser.request(method, shown["actions"][0]["url"])
        assert page.status_code == 200
    assert me.client.card(card_id).status == "delivered"
    assert "&lt;script&gt;" in page.text
    assert not any(tag in page.text for tag in ("<script", "<img"))
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert 'formaction="?answer=dismiss"' in page.text

    done = browser.post(f"{page_of(shown)}?answer=dismiss", headers={"Accept": "text/html"})
    assert "Dismissed" in done.text
    assert me.client.card(card_id).status == "rejected"
    assert browser.get(page_of(shown)).status_code == 410


def test_a_token_is_spent_once_its_card_is_put_off_or_its_user_disabled(server, join):
    me = join(server)
    (_, put_off), (_, unanswered) = buzz(me), buzz(me, "Another.")
    assert me.phone.press(put_off, "Later").status_code == 204
    assert me.phone.press(put_off, "Yes").status_code == 410
    with server.client() as owner:
        owner.disable_user(me.name)
    assert me.phone.press(unanswered, "Yes").status_code == 410


def test_guessing_is_limited_and_does_not_lock_out_a_true_token(server, join, browser):
    me = join(server)
    _, shown = buzz(me)
    page = page_of(shown)
    forged = f"{page[:-9]}{'A' if page[-9] != 'A' else 'B'}{page[-8:]}?answer=accept"
    statuses = [browser.post(forged).status_code for _ in range(62)]
    assert (statuses[0], set(statuses)) == (404, {404, 429})
    assert browser.post(f"{page}?answer=edit").status_code == 422
    assert me.phone.press(shown, "Yes").status_code == 204
