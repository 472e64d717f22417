"""A calendar in, a card on a device, feedback back: through the real command and servers."""

from base64 import b64decode
from datetime import datetime, timedelta

from crosspoll_client import Proposal
from crosspoll_common import clock
from tests.support.calendars import calendar, meeting
from tests.support.feeds import Feed
from tests.support.stack import Stack, wait_for

SPECIFIED_FIELDS = {
    *("id", "contextFrameId", "timestamp", "prediction", "action", "reasoning", "confidence"),
    *("urgency", "category", "status", "deliveredAt", "respondedAt", "cost", "metadata"),
}


def from_now(**duration):
    return clock.now().replace(microsecond=0) + timedelta(**duration)


def test_a_meeting_gives_a_card_whose_answer_becomes_feedback(stack, me, tmp_path):
    start = from_now(minutes=15, seconds=6)
    details = (
        "LOCATION:Room 4",
        "URL:https://meet.example.com/budget",
        "ATTENDEE;CN=Ben:mailto:ben@example.com",
    )
    (tmp_path / "work.ics").write_bytes(calendar(meeting("Budget", start, *details)))
    with stack.listening(**me.env) as listener:
        assert "1 event" in stack.run("source", "add", tmp_path / "work.ics", **me.env).stdout
        [delivery] = wait_for(listener.json)
        assert delivery["kind"] == "card"
        assert delivery["answers"] == ["accept", "dismiss", "later", "edit"]
        assert delivery["url"] == "https://meet.example.com/budget"
        assert all(word in delivery["body"] for word in ("Budget", "Room 4", "Ben"))

        wait_for(me.client.cards)
        [card] = stack.json("cards", **me.env)
        assert card.keys() >= SPECIFIED_FIELDS
        assert (card["id"], card["status"]) == (delivery["cardId"], "delivered")
        assert card["category"] == "preparation"
        assert datetime.fromisoformat(card["deliveredAt"]) >= start - timedelta(minutes=15)

        for answer in ("accept", "accept", "dismiss"):
            assert "accepted" in stack.run("answer", card["id"][:8], answer, **me.env).stdout
        wait_for(lambda: len(listener.lines) >= 2)  # A brief follows.
        assert listener.json()[1]["kind"] == "withdraw"

    [feedback] = wait_for(lambda: stack.events("feedback_recorded", user=me.name))
    assert (feedback["data"]["outcome"], feedback["data"]["evidence"]) == ("accepted", "wanted")
    why = stack.run("why", card["id"], **me.env).stdout
    for link in (
        "work.ics",
        "Frame",
        "temporal relevance",
        "hourly_limit",
        "quiet_hours",
        "accepted",
    ):
        assert link in why


def test_saving_the_file_with_a_meeting_moved_withdraws_its_card(stack, me, tmp_path):
    file = tmp_path / "work.ics"
    file.write_bytes(calendar(meeting("Review", from_now(minutes=10))))
    me.client.add_source(path=str(file))
    with stack.listening(**me.env) as listener:
        [reminder] = wait_for(listener.json)
        file.write_bytes(calendar(meeting("Review", from_now(hours=3))))
        wait_for(lambda: len(listener.lines) == 3)
    _, withdrawal, news = listener.json()
    assert (withdrawal["kind"], withdrawal["cardId"]) == ("withdraw", reminder["cardId"])
    assert "moved" in news["body"]


def test_a_broken_feed_keeps_its_meetings_and_is_reported_once(stack, me):
    me.client.change_settings({"collection.calendar_sync_interval_sec": 1})
    with Feed(calendar(meeting("Kick-off", from_now(minutes=15, seconds=8)))) as feed:
        stack.run("source", "add", feed.url.replace("http://", "webcal://"), **me.env)
        feed.body = b"<!DOCTYPE html><html><title>Sign in</title></html>"
        wait_for(lambda: len(me.client.cards()) == 2 and feed.requests > 8)
        assert sorted(card.rule for card in me.client.cards()) == ["meeting_soon", "source_broken"]
        assert "failing" in stack.run("source", "list", **me.env).stdout
        stack.run("source", "remove", "127.0.0.1", **me.env)
    assert "s3cr3t" not in stack.run("events", "export").stdout
    logs = "".join(path.read_text() for path in (stack.folder / "logs").iterdir())
    assert "correlation_id" in logs
    assert not any(
        word in logs + "".join(stack.up.lines) for word in ("s3cr3t", "Kick-off", me.token)
    )


def test_a_source_that_cannot_be_read_is_refused_and_loses_nothing(stack, me, tmp_path):
    remote = me.env | {"CROSSPOLL_URL": stack.url}
    file = tmp_path / "work.ics"
    file.write_bytes(calendar(meeting("Planning", from_now(days=2))))
    stack.run("source", "add", file, **remote)
    for content, cause in [
        (b"<html><body>Sign in</body></html>", "web page"),
        (calendar(meeting("Spam", from_now(), "RRULE:FREQ=SECONDLY")), "Spam"),
        (
            file.read_bytes()
            .replace(b"DTSTART:", b"DTSTART;TZID=Mars/Base:")
            .replace(b"Z\r", b"\r"),
            "Mars",
        ),
        (b" " * (33 * 2**20), "32 MB"),
    ]:
        file.write_bytes(content)
        for env in (remote, me.env):
            refusal = stack.run("source", "add", file, check=False, **env)
            assert refusal.returncode == 1
            assert cause in refusal.stderr
    [source] = me.client.sources()
    assert (source.via, source.events, source.problem) == ("upload", 1, None)


def test_uploads_with_one_name_are_kept_apart_and_only_while_needed(stack, me, tmp_path):
    def add(folder, content):
        file = tmp_path / folder / "basic.ics"
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content)
        return stack.run(
            "source", "add", file, check=False, CROSSPOLL_URL=stack.url, **me.env
        ).stdout

    def stored():
        lines = me.client.stream("GET", "/backup")
        return {b64decode(line["content"]) for line in lines if line.get("documentOf") == me.name}

    work, home, later = (calendar(meeting(name, from_now(days=3))) for name in ("A", "B", "C"))
    assert [add("work", work)[:5], add("home", home)[:5]] == ["Added", "Added"]
    assert add("work", later).startswith("Updated")
    assert add("home", b"%PDF-1.7 a tax return") == ""
    assert stored() == {home, later}
    me.client.remove_source(me.client.sources()[0].id)
    assert stored() == {home}


def test_a_device_that_was_away_gets_what_is_still_open_and_only_once(stack, me):
    def propose(key, **more):
        card_id = me.client.propose(Proposal(key=key, text=key, **more))
        wait_for(lambda: card_id in [card.id for card in me.client.cards()])
        return card_id

    fleeting = propose("fleeting", expires_at=from_now(seconds=4))
    me.client.answer(propose("answered"), "dismiss")
    still_open = propose("open")
    wait_for(lambda: me.client.card(fleeting).status == "expired")
    with stack.listening(**me.env) as listener:
        wait_for(lambda: me.client.card(still_open).received_at)
    assert [delivery["body"] for delivery in listener.json()] == ["open"]

    propose("new")
    with stack.listening(**me.env) as listener:
        assert [delivery["body"] for delivery in wait_for(listener.json)] == ["new"]


def test_an_urgent_card_goes_to_a_watch_that_is_listening(stack, me):
    with stack.listening("--channel", "watch", **me.env) as watch:
        wait_for(lambda: stack.events("presence_changed", user=me.name))
        me.client.propose(Proposal(key="a", text="No hurry", urgency="whenever"))
        me.client.propose(Proposal(key="b", text="Now", urgency="immediate"))
        [delivery] = wait_for(watch.json)
    assert (delivery["body"], delivery["format"]) == ("Now", "haptic_notification")
    wait_for(lambda: len(stack.events("presence_changed", user=me.name)) == 2)


def test_a_silence_is_explained_and_a_mute_can_be_undone(stack, me):
    def propose(key):
        return me.client.propose(Proposal(key=key, text=f"Stretch {key}", topic="stretching"))

    first = propose("1")
    wait_for(me.client.cards)
    stack.run("answer", first, "dismiss", "--reason", "never_again", **me.env)
    [mute] = wait_for(me.client.mutes)
    second = propose("2")
    [held] = wait_for(lambda: stack.json("cards", "--held-back", **me.env))
    assert (held["id"], held["reason"]) == (second, "muted")
    assert "never again" in stack.run("why", second, **me.env).stdout

    stack.run("mutes", "undo", mute.topic_key, **me.env)
    third = me.client.propose(Proposal(key="3", text="Stretch 3", topic="stretching", confidence=1))
    wait_for(lambda: me.client.cards()[0].id == third)


def test_settings_change_all_together_or_not_at_all(stack, me):
    stack.run(
        "settings", "set", "timezone=europe/berlin", "email=a@example.com,b@example.com", **me.env
    )
    refusal = stack.run(
        "settings", "set", "timezone=UTC", "safety.max_per_hour=lots", check=False, **me.env
    )
    assert "safety.max_per_hour" in refusal.stderr
    settings = stack.json("settings", **me.env)
    assert (settings["timezone"], settings["email"]) == (
        "Europe/Berlin",
        ["a@example.com", "b@example.com"],
    )
    assert stack.json("settings", "reset", "timezone", **me.env)["timezone"] == "UTC"


def test_the_demo_shows_a_card_at_once_and_goes_at_the_next_start(tmp_path):
    night = {"CROSSPOLL_DELIVERY__QUIET_HOURS": "00:00-23:59"}
    with Stack(tmp_path / "data", "--demo", **night) as demo:
        demo.up.wait_for_line("[Demo] Design review starts at")
        with demo.client() as client:
            assert any(source.messages for source in client.sources())  # For its brief to quote.
    with Stack(tmp_path / "data") as plain, plain.client() as client:
        wait_for(lambda: not client.sources())
    assert plain.up.process.returncode == 0
    assert "Start it with `crosspoll up`" in plain.run("cards", check=False).stderr
