import base64
import gzip
import json
from datetime import timedelta

import pytest

from crosspoll_client import ClientError, Proposal
from crosspoll_common import clock
from crosspoll_gateway.routes.people import MOST_TOKENS
from tests.support.calendars import calendar, meeting
from tests.support.feeds import Feed
from tests.support.stack import wait_for


def refusal(action, *arguments, **options):
    with pytest.raises(ClientError) as refused:
        action(*arguments, **options)
    return refused.value.status


def test_a_plugins_token_proposes_and_does_nothing_else_until_it_is_revoked(stack, new_person):
    me = new_person(operator=False)
    issued = stack.json("token", "add", "tides", "--scope", "plugin", "--days", "2", **me.env)
    [_, listed] = me.client.tokens()
    assert (listed.name, listed.scope) == ("tides", "plugin")
    assert round((listed.expires_at - listed.issued_at) / timedelta(days=1)) == 2
    shown = stack.run("token", "list", **me.env).stdout
    assert (listed.id in shown, issued["token"] in shown) == (True, False)
    with stack.client(issued["token"]) as plugin:
        plugin.propose(Proposal(key="k", text="High tide"))
        assert {refusal(do) for do in (plugin.cards, plugin.tokens, plugin.issue_token)} == {403}
        assert refusal(plugin.erase, confirm=me.name) == 403
        assert refusal(new_person().client.revoke_token, listed.id) == 404
        me.client.revoke_token(listed.id)
        assert refusal(plugin.propose, Proposal(key="k", text="Low tide")) == 401


def test_what_expires_with_the_token_that_asked_for_it_says_so(stack, me):
    issued = me.client.issue_token(days=1)
    with stack.client(issued.token) as brief:
        made = [brief.issue_token(days=30), brief.add_push_source("tides"), brief.add_device("tv")]
    assert issued.expires_at == me.client.tokens()[1].expires_at
    assert [each.expires_at for each in (*made, *me.client.devices())] == [issued.expires_at] * 4
    assert me.client.issue_token().expires_at is None
    said = stack.run("token", "add", "script", CROSSPOLL_TOKEN=issued.token)
    assert "It expires on" in said.stderr


def test_a_user_has_only_so_many_tokens(me):
    for _ in range(MOST_TOKENS - 1):
        me.client.issue_token()
    assert refusal(me.client.issue_token) == 409
    me.client.revoke_token(me.client.tokens()[-1].id)
    me.client.issue_token()


def test_only_an_operator_manages_others_and_none_locks_the_owner_out(new_person):
    operator, other = new_person(), new_person(operator=False)
    client, name = other.client, operator.name
    assert {
        *(refusal(do) for do in (client.users, client.erasures)),
        *(refusal(do, name) for do in (client.disable_user, client.enable_user)),
        *(refusal(do, name) for do in (client.tokens, client.issue_token)),
        refusal(client.revoke_token, operator.client.tokens()[0].id, name),
        refusal(client.erase, name, confirm=name),
    } == {403}
    assert refusal(operator.client.disable_user, "owner") == 409
    assert refusal(operator.client.erase, "owner", confirm="owner") == 403
    assert refusal(operator.client.issue_token, "owner") == 403
    assert refusal(operator.client.revoke_token, "0123456789", "owner") == 403
    assert refusal(operator.client.erase, "system", confirm="system") == 404
    assert refusal(operator.client.erase, other.name, confirm=name) == 422
    [token] = operator.client.tokens(other.name)
    operator.client.revoke_token(token.id, other.name)
    assert refusal(client.me) == 401


def test_nothing_is_read_for_a_disabled_user_and_enabling_them_resumes_it(stack, new_person):
    me, other, empty = new_person(), new_person(), calendar()
    with Feed(empty) as mine, Feed(empty) as theirs:
        for person, feed in ((me, mine), (other, theirs)):
            person.client.change_settings({"collection.calendar_sync_interval_sec": 1})
            source = person.client.add_source(url=feed.url)

        def let_time_pass():
            reads = theirs.requests
            wait_for(lambda: theirs.requests >= reads + 2)

        other.client.disable_user(me.name)
        assert refusal(me.client.me) == 401
        assert "disabled since" in stack.run("user", "list").stdout
        let_time_pass()
        reads = mine.requests
        let_time_pass()
        assert mine.requests == reads

        other.client.enable_user(me.name)
        wait_for(lambda: mine.requests > reads)
        other.client.remove_source(source.id)
        me.client.remove_source(me.client.sources()[0].id)


def test_an_export_has_all_of_mine_nothing_of_others_and_no_secret(stack, new_person, tmp_path):
    me, other = new_person(), new_person()
    upload = calendar(meeting("My dentist", clock.now() + timedelta(minutes=14)))
    other.client.upload_source("theirs.ics", upload.replace(b"My dentist", b"Their lawyer"))
    me.client.upload_source("mine.ics", upload)
    with Feed(calendar()) as feed:
        me.client.add_source(url=feed.url)
        wait_for(me.client.cards)
        earlier = stack.events(user=me.name)
        stack.run("me", "export", tmp_path / "me.jsonl.gz", **me.env)

    text = gzip.decompress((tmp_path / "me.jsonl.gz").read_bytes()).decode()
    header, *lines, end = map(json.loads, text.splitlines())
    assert (header["user"], sum(end["end"].values())) == (me.name, len(lines))
    events = [line["event"] for line in lines if "event" in line]
    assert {event["id"] for event in earlier} <= {event["id"] for event in events}
    assert {event["user"] for event in events} == {me.name}
    uploads = [base64.b64decode(line["upload"]["content"]) for line in lines if "upload" in line]
    assert uploads == [upload]
    views = {line["view"]: line["row"] for line in lines if "view" in line}
    assert "My dentist" in views["cards"]["prediction"]["title"]
    assert views["settings"]["timezone"] == "UTC"
    assert views["sources"]["sealed_location"] == "[secret]"
    for absent in ("Their lawyer", "s3cr3t", me.token, "tokenHash", '"v1.'):
        assert absent not in text
