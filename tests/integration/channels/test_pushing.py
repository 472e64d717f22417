"""What holds for every carrier."""

import asyncio
from datetime import timedelta
from email.utils import format_datetime

import pytest

from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_common.secrets import Secrets
from crosspoll_events.pairing import KindsWanted
from crosspoll_router.channels import pusher
from crosspoll_router.channels.pairing import list_kinds
from tests.support.carriers import (
    SECRET,
    FakeDiscord,
    FakeOpenClawTools,
    FakeVisionClaw,
    Receiver,
)
from tests.support.outside import Reply


class NotNtfy(Receiver):
    def __init__(self):
        super().__init__()
        self.options = {"server": self.url, "token": SECRET, "topic": SECRET}


SERVICES = {
    "discord": FakeDiscord,
    "ntfy": NotNtfy,
    "openclaw": FakeOpenClawTools,
    "visionclaw": FakeVisionClaw,
    "webhook": Receiver,
}


@pytest.fixture(params=SERVICES)
async def service(request, courier):
    with SERVICES[request.param]() as running:
        await courier.pair(request.param, **running.options)
        yield running


async def test_trouble_is_tried_again_a_refusal_is_not_and_neither_tells_a_secret(courier, service):
    elsewhere = {"Location": f"{service.url}/{SECRET}"}
    service.scripted = [Reply(SECRET.encode(), status, elsewhere) for status in (500, 400, 307)]
    ended = [await courier.push() for _ in range(3)]
    assert [each.outcome for each in ended] == ["failed", "refused", "refused"]
    assert len(service.requests) == 3
    assert SECRET not in repr(ended) + repr(courier.channel)


async def test_a_service_that_asks_for_a_pause_gets_it(courier, service):
    service.scripted = [Reply(status=429, headers={"Retry-After": "600"})]
    before, ended = clock.now(), await courier.push()
    assert ended.outcome == "failed"
    assert before <= ended.retry_at - timedelta(seconds=600) <= clock.now()


async def test_a_private_address_needs_permission_to_pair_and_at_every_push(courier, service):
    kind = courier.channel.kind
    with pytest.raises(Problem, match="private or local"):
        await courier.pair(kind, trusted=False, **service.options)
    courier.configure(allow_private_sources=True)
    await courier.pair(kind, trusted=False, **service.options)
    courier.configure()
    assert (await courier.push()).outcome == "refused"
    assert not service.requests


@pytest.mark.parametrize("asked", ["nan", "inf", "-5", "soon", "1e400", "date"])
async def test_any_retry_after_gives_a_time_within_a_day(courier, receiver, asked):
    if asked == "date":
        asked = format_datetime(clock.now() + timedelta(days=900), usegmt=True)
    receiver.scripted = [Reply(status=429, headers={"Retry-After": asked})]
    await courier.pair("webhook", **receiver.options)
    before, ended = clock.now(), await courier.push()
    assert before <= ended.retry_at <= clock.now() + timedelta(days=1)


async def test_a_push_that_is_too_late_is_not_sent(courier, receiver):
    await courier.pair("webhook", **receiver.options)
    assert (await courier.push(send_by=clock.now())).outcome == "lapsed"
    assert not receiver.requests


async def test_a_service_that_is_down_is_tried_again(courier):
    with Receiver() as stopped:
        await courier.pair("webhook", **stopped.options)
    ended = await courier.push()
    assert (ended.outcome, ended.problem[:14]) == ("failed", "Cannot connect")


async def test_a_service_that_never_answers_is_given_up_on(courier, monkeypatch):
    monkeypatch.setattr(pusher, "PUSH_SECONDS", 0.1)
    held = []
    async with await asyncio.start_server(lambda *ends: held.append(ends), "127.0.0.1") as silent:
        await courier.pair("webhook", url=f"http://127.0.0.1:{silent.sockets[0].getsockname()[1]}")
        ended = await courier.push()
    assert (ended.outcome, ended.problem[:9]) == ("failed", "No answer")


async def test_a_lost_key_or_a_missing_carrier_costs_only_that_channel(courier, receiver):
    await courier.pair("webhook", **receiver.options)
    courier.resources.secrets = Secrets("another key")
    assert "another key" in (await courier.push()).problem
    courier.channel = courier.channel.model_copy(update={"kind": "uninstalled"})
    assert (await courier.push()).outcome == "refused"


@pytest.mark.parametrize(
    ("kind", "options", "advice"),
    [
        ("pigeon", {}, "They are apprise, discord"),
        ("webhook", {}, "Add url=VALUE"),
        ("webhook", {"url": f"file:///{SECRET}"}, "starts https://"),
        ("webhook", {"url": f"http://127.0.0.1:99999/{SECRET}"}, "starts https://"),
        ("webhook", {"url": "http://127.0.0.1", "secret": SECRET}, "whsec_"),
        ("discord", {"url": f"http://127.0.0.1/{SECRET}"}, "not a Discord webhook"),
        ("ntfy", {"colour": SECRET}, "The options are server, topic"),
        ("ntfy", {"topic": f"../{SECRET}"}, "topic"),
        ("ntfy", {"topic": "one", "answers_topic": "one"}, "must differ"),
        ("ntfy", {"server": f"http://me:{SECRET}@127.0.0.1"}, "address alone"),
        ("ntfy", {"token": f"{SECRET}\nX: 1"}, "copy it again"),
        ("apprise", {"url": f"nonsense://{SECRET}"}, "cannot use that URL"),
    ],
)
async def test_a_mistake_in_the_options_is_explained_not_quoted(courier, kind, options, advice):
    with pytest.raises(Problem, match=advice) as raised:
        await courier.pair(kind, **options)
    assert SECRET not in str(raised.value)


async def test_every_option_has_help_and_says_whether_it_is_secret():
    kinds = {kind.kind: kind for kind in (await list_kinds(KindsWanted())).kinds}
    assert all(option.help for kind in kinds.values() for option in kind.options)
    secrets = {option.name for option in kinds["ntfy"].options if option.secret}
    assert secrets >= {"token", "button_token"}
    assert [(o.required, o.secret) for o in kinds["discord"].options] == [(True, True)]
