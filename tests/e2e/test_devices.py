"""Devices on a running stack, through the Python client, the commands and the examples."""

import json
import queue
import shutil
import subprocess
import sys
import threading
from datetime import timedelta

import pytest

from crosspoll_cli.stack.cache import cached
from crosspoll_client import ClientError, Device, Proposal, Revoked
from crosspoll_common import clock
from tests.support.manual import ROOT, samples
from tests.support.stack import Running, wait_for

TRANSPORTS = {
    "tcp": {},
    "websocket": {"nats_url": None},
    "http": {"nats_url": None, "websocket_url": None},
}


class Screen:
    """A device in a thread, and what it yields or raises."""

    def __init__(self, credentials, transport="tcp"):
        self.device = Device(credentials.model_copy(update=TRANSPORTS[transport]))
        self._shown = queue.Queue()
        threading.Thread(target=self._run, daemon=True).start()

    def _run(self):
        with self.device:
            try:
                for delivery in self.device:
                    self._shown.put(delivery)
            except Exception as error:
                self._shown.put(error)

    def next(self):
        return self._shown.get(timeout=90)


@pytest.fixture
def me(new_person):
    person = new_person()
    yield person
    for device in person.client.devices():  # That ends their threads.
        person.client.revoke_device(device.name)


def send(client, text, **more):
    card_id = client.propose(Proposal(key=text, text=text, **more))
    wait_for(lambda: any(card.id == card_id for card in client.cards()))
    return card_id


def active(stack, person):
    changes = stack.events("presence_changed", user=person.name)
    return changes[-1]["data"]["activeDevices"] if changes else []


def test_devices_are_added_listed_replaced_and_revoked(stack, me, new_person):
    first = stack.json("device", "add", "desk", **me.env)
    second = me.client.add_device("desk", channel="watch")
    assert first["subject"] == f"deliver.{me.name}.*"
    assert first["inboxPrefix"] != second.inbox_prefix
    [listed] = stack.json("device", "list", **me.env)
    assert (listed["name"], listed["channel"]) == ("desk", "watch")
    with stack.client(first["token"]) as replaced, pytest.raises(ClientError, match="unknown"):
        replaced.this_device()
    with pytest.raises(ClientError, match="no device desk"):
        new_person().client.revoke_device("desk")
    stack.run("device", "revoke", "desk", **me.env)
    assert me.client.devices() == []


def test_a_user_has_at_most_twenty(me):
    for number in range(20):
        me.client.add_device(f"d{number}")
    with pytest.raises(ClientError, match="Revoke one first"):
        me.client.add_device("another")
    me.client.add_device("d0")
    assert len(me.client.devices()) == 20


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_device_is_active_takes_a_card_and_ends_when_revoked(stack, me, transport):
    screen = Screen(me.client.add_device("laptop", channel="macos"), transport)
    wait_for(lambda: active(stack, me) == ["macbook"])
    card_id = send(me.client, "The build failed.")
    assert (screen.next().card_id, me.client.card(card_id).channels) == (card_id, ("macos",))
    wait_for(lambda: me.client.card(card_id).received_at)
    me.client.revoke_device("laptop")
    assert isinstance(screen.next(), Revoked)
    wait_for(lambda: active(stack, me) == [])


def test_an_answer_on_one_device_withdraws_the_card_on_the_other(me):
    desk, hall = (Screen(me.client.add_device(name)) for name in ("desk", "hall"))
    card_id = send(me.client, "Lunch is here.")
    assert desk.next().kind == hall.next().kind == "card"
    desk.device.seen(card_id)
    assert desk.device.answer(card_id, "accept").status == "accepted"
    assert hall.next().kind == "withdraw"
    assert hall.device.answer(card_id, "dismiss").status == "accepted"


def test_a_device_that_was_away_gets_only_what_is_still_useful(me):
    credentials = me.client.add_device("desk")
    brief = send(me.client, "Soon over.", expires_at=clock.now() + timedelta(seconds=4))
    answered = send(me.client, "Dealt with.")
    me.client.answer(answered, "accept")
    useful = send(me.client, "Still true.")
    wait_for(lambda: me.client.card(brief).status == "expired")
    assert Screen(credentials).next().card_id == useful
    wait_for(lambda: me.client.card(useful).received_at)
    assert not me.client.card(brief).received_at
    assert not me.client.card(answered).received_at


def test_over_http_a_devices_token_is_held_to_its_own_channel(stack, me):
    credentials = me.client.add_device("wrist", channel="watch")
    elsewhere = send(me.client, "For the web app.")
    with stack.client(credentials.token) as wrist:
        sequence = next(me.client.stream("GET", "/deliveries"))["sequence"]
        wrist.call("POST", "/receipts", json={"device": "cli", "sequence": sequence})
        own = me.client.send_test_card("watch")
        assert next(wrist.listen(channel="acc")).card_id == own
        for forbidden in (wrist.cards, wrist.devices, lambda: wrist.add_device("more")):
            with pytest.raises(ClientError, match="device's token"):
                forbidden()
    assert not me.client.card(elsewhere).received_at


def test_a_device_waits_out_a_restart_and_repeats_nothing(own_stack):
    with own_stack.client() as owner:
        screen = Screen(owner.add_device("desk"))
        before = send(owner, "Before.")
        assert screen.next().card_id == before
        own_stack.stop()
        own_stack.start()
        after = send(owner, "After.")
        assert screen.next().card_id == after
        owner.revoke_device("desk")
        assert isinstance(screen.next(), Revoked)


def test_the_manuals_sample_answers_a_card(me, tmp_path):
    (tmp_path / "desk.json").write_text(me.client.add_device("desk").model_dump_json())
    [sample] = samples("devices.md")
    check_example(me, Running([sys.executable, "-uc", sample], None, tmp_path))


@pytest.mark.skipif(not shutil.which("node"), reason="It needs node.")
@pytest.mark.parametrize("transport", ["tcp", "websocket"])
def test_the_javascript_example_answers_a_card(me, tmp_path, transport):
    example = ROOT / "examples/javascript"
    versions = json.loads((example / "package.json").read_text())["dependencies"].values()

    def install(folder, _lock):
        shutil.copy(example / "package.json", folder)
        subprocess.run(["npm", "install", "--no-audit", "--ignore-scripts"], cwd=folder, check=True)

    packages = cached(f"nats-js-{'-'.join(versions)}", install)
    (tmp_path / "node_modules").symlink_to(packages / "node_modules")
    for name in ("package.json", "device.js"):
        shutil.copy(example / name, tmp_path)
    credentials = me.client.add_device("desk").model_copy(update=TRANSPORTS[transport])
    (tmp_path / "desk.json").write_text(credentials.model_dump_json())
    lacks_websocket = subprocess.run(["node", "-e", "WebSocket"], capture_output=True).returncode
    node = ["node", "--experimental-websocket"] if lacks_websocket else ["node"]
    check_example(me, Running([*node, "device.js", "desk.json", "--accept"], None, tmp_path))


def check_example(me, example):
    try:
        card_id = send(me.client, "Tea is ready.")
        example.wait_for_line("card Tea is ready", patience=60)
        example.wait_for_line("withdraw", patience=60)
        assert me.client.card(card_id).status == "accepted"
        me.client.revoke_device("desk")
        example.wait_for_line("The device desk was revoked", patience=60)
    finally:
        example.stop()


def test_a_notifications_button_answers_an_urgent_card_that_was_routed_elsewhere(
    stack, me, tmp_path
):
    program = tmp_path / "notify-send"
    program.write_text('#!/bin/sh\n[ "$1" = --help ] && echo --action || echo accept\n')
    program.chmod(0o755)
    with stack.listening("--notify", PATH=str(tmp_path), **me.env):
        wait_for(lambda: active(stack, me) == ["macbook"])
        card_id = send(me.client, "The server is down.", urgency="immediate")
        wait_for(lambda: me.client.card(card_id).status == "accepted")
    assert me.client.card(card_id).channels == ("acc",)
