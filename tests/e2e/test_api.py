import json

import httpx
import pytest

from crosspoll_client import ClientError, Proposal
from crosspoll_common.service import SERVICES
from tests.support.calendars import calendar
from tests.support.feeds import Feed
from tests.support.manual import samples
from tests.support.stack import Stack, wait_for


def post(stack, person, path, body):
    headers = {"Authorization": f"Bearer {person.token}", "Content-Type": "application/json"}
    return httpx.post(f"{stack.url}/v1{path}", content=body, headers=headers)


def test_nobody_can_read_or_answer_anothers_card(stack, new_person):
    ana, ben, operator = new_person(operator=False), new_person(operator=False), new_person()
    card_id = ana.client.propose(Proposal(key="k", text="Ana's secret"))
    wait_for(ana.client.cards)
    for other in (ben.client, operator.client):
        assert other.cards() == other.cards(held_back=True) == []
        for attempt in (
            other.card,
            other.why,
            other.seen,
            lambda id, c=other: c.answer(id, "dismiss"),
        ):
            with pytest.raises(ClientError, match="no such card"):
                attempt(card_id)
    assert ana.client.card(card_id).status == "delivered"

    assert {event["user"] for event in ben.client.stream("GET", "/events")} == {ben.name}
    ben.client.propose(Proposal(key="k", text="Ben's own"))
    assert next(ben.client.listen()).body == "Ben's own"
    for sequence in range(1, 60):
        ben.client.call("POST", "/receipts", json={"device": f"d{sequence}", "sequence": sequence})
    assert ana.client.card(card_id).received_at is None


def test_an_ordinary_user_cannot_operate_or_reach_the_servers_own_things(
    stack, new_person, tmp_path
):
    client = new_person(operator=False).client
    (tmp_path / "theirs.ics").write_bytes(calendar())
    for attempt in (
        lambda: client.add_user("intruder"),
        lambda: client.issue_token("owner"),
        lambda: client.add_source(path=str(tmp_path / "theirs.ics")),
        lambda: list(client.stream("GET", "/events", params={"user": "owner"})),
        lambda: list(client.stream("POST", "/replay/rebuild")),
    ):
        with pytest.raises(ClientError) as refusal:
            attempt()
        assert refusal.value.status == 403
    with Feed(calendar()) as feed, pytest.raises(ClientError, match="private"):
        client.add_source(url=feed.url)
    assert feed.requests == 0


def test_the_list_of_cards_is_what_the_command_prints_newest_first(stack, me):
    for count, key in enumerate(["first", "first", "second"]):
        me.client.propose(Proposal(key=key, text=f"{key} {count} [bold]\x1b[2J"))
    wait_for(lambda: len(me.client.cards()) == 2)
    wait_for(lambda: all(card.status == "delivered" for card in me.client.cards()))
    cards = me.client.call("GET", "/cards")
    assert cards == stack.json("cards", **me.env)
    assert [card["prediction"] for card in cards] == ["second 2 [bold][2J", "first 0 [bold][2J"]
    assert "[bold]" in stack.run("cards", **me.env).stdout


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"text": " "}, 422, "blank"),
        ({"text": "x" * 4_001}, 422, "4000"),
        ({"text": "\ud800"}, 422, "text"),
        ({"urgency": "asap"}, 422, "immediate"),
        ({"expiresAt": "2020-01-01T00:00:00Z"}, 422, "in the past"),
        ({"expiresAt": "2099-01-01T00:00:00"}, 422, "timezone"),
        ({"url": "javascript:alert(1)"}, 422, "url"),
        ({"certain": True}, 422, "certain"),
        ({"action": {"payload": {"a": ["\0"]}}}, 422, "NUL"),
        ({"action": {"payload": {"a": float("nan")}}}, 422, "action"),
        ({"action": {"payload": {"a": "\ud800"}}}, 422, "action"),
        ({"action": {"payload": {"a": json.loads("[" * 40 + "]" * 40)}}}, 422, "nested"),
        ({"action": {"payload": {"a": "x" * 70_000}}}, 413, "limit"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_proposal_is_refused_with_its_cause(stack, me, change, status, cause):
    response = post(stack, me, "/predictions", json.dumps({"key": "k", "text": "t"} | change))
    assert (response.status_code, cause in response.json()["detail"]) == (status, True), (
        response.text
    )
    assert not stack.events("prediction_proposed", user=me.name)


@pytest.mark.parametrize(
    "body", ["{", "[" * 50_000, "null", b"\xff"], ids=lambda body: ascii(body)[:6]
)
def test_a_body_that_is_not_a_json_object_is_refused(stack, me, body):
    assert post(stack, me, "/predictions", body).status_code in (400, 422)


def test_health_and_metrics_cover_every_service(stack, me):
    health = httpx.get(f"{stack.url}/health/deep").json()
    assert health["checks"] == dict.fromkeys(["nats", "postgres", "redis", *SERVICES], "ok")
    assert health["providers"]["packs"]["general"] == "ok"

    for path in ("cards/made-up", "made-up"):
        httpx.get(f"{stack.url}/v1/{path}")
    metrics = httpx.get(f"{stack.url}/metrics").text
    for service in SERVICES:
        assert f'crosspoll_partitions_owned{{service="{service}"}} 16.0' in metrics
        assert f'crosspoll_storage_bytes{{service="{service}"}}' in metrics
    assert '/cards/{card_id}",status="4xx"' in metrics
    assert "made-up" not in metrics
    assert f'"{me.name}"' not in metrics


def test_the_manuals_plugin_device_and_question_work(stack, me):
    device, plugin, question = samples("api.md")
    for sample in (plugin, device, question):
        exec(sample, {"url": stack.url, "token": me.token})
    assert wait_for(me.client.cards)[-1].status == "accepted"
    assert [case.question for case in me.client.cases()] == ["When does the lease end?"]


def test_too_many_requests_are_refused(tmp_path):
    with (
        Stack(tmp_path / "data", CROSSPOLL_REQUESTS_PER_MINUTE="20") as stack,
        stack.client() as client,
    ):
        other = client.add_user("other")
        with stack.client(client.issue_token(scope="plugin").token) as runaway:
            with pytest.raises(ClientError, match="over 20 requests"):  # noqa: PT012
                for _ in range(21):
                    runaway.propose(Proposal(key="k", text="Again"))
            client.revoke_token(client.tokens()[0].id)
        with pytest.raises(ClientError, match="over 20 requests"):  # noqa: PT012
            for _ in range(21):
                client.me()
        with stack.client(other.token) as unaffected:
            assert unaffected.me().user == "other"


def test_paging_passes_over_no_card_although_several_share_a_timestamp(stack, me):
    me.client.change_settings({"enabled": False})
    me.client.upload_source("todo.txt", b"".join(b"Task %d due:2020-01-01\n" % n for n in range(5)))
    everything = wait_for(lambda: len(cards := me.client.cards(held_back=True)) == 5 and cards)
    assert len({card.timestamp for card in everything}) == 1
    paged, page = [], {"heldBack": True, "limit": 2}
    while cards := me.client.call("GET", "/cards", params=page):
        paged += [card["id"] for card in cards]
        page["before"] = paged[-1]
    assert paged == [card.id for card in everything]
