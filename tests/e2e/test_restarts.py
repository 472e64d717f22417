import shutil
import threading
from collections import Counter
from contextlib import suppress
from datetime import timedelta

import pytest

from crosspoll_client import Proposal, Unreachable
from crosspoll_common import clock
from tests.support.calendars import calendar, meeting
from tests.support.feeds import Feed
from tests.support.stack import wait_for

ROOMY = {"safety.max_per_hour": 10_000, "safety.max_per_day": 10_000, "safety.burst_limit": 10_000}


def delivery_stream(stack):
    """Every message on it, repeats included, which a client would drop."""
    with stack.client() as client:
        last = client.propose(Proposal(key="last", text="last"))
        wait_for(lambda: last in {card.id for card in client.cards()})
    return stack.published()


def test_after_kill_9_no_acknowledged_card_is_lost_or_sent_twice(own_stack):
    stack, acknowledged = own_stack, []

    def propose_until_it_dies(round_number):
        with stack.client() as client, suppress(Unreachable):
            for number in range(200):
                key = f"{round_number}-{number}"
                acknowledged.append(client.propose(Proposal(key=key, text=key)))

    with stack.client() as client:
        client.change_settings(ROOMY)
    for round_number in range(3):
        proposing = threading.Thread(target=propose_until_it_dies, args=(round_number,))
        enough = len(acknowledged) + 15
        proposing.start()
        wait_for(lambda enough=enough: len(acknowledged) >= enough)
        stack.kill()
        proposing.join()
        stack.start()

    with stack.client() as client:
        wait_for(lambda: {card.id for card in client.cards()} >= set(acknowledged))
    sent = Counter(delivery["cardId"] for delivery in delivery_stream(stack))
    assert sent.keys() >= set(acknowledged)
    assert set(sent.values()) == {1}
    assert set(Counter(event["id"] for event in stack.events()).values()) == {1}
    stack.run("replay", "--verify")


def test_without_postgres_and_redis_it_comes_back_whole_and_sends_nothing_again(
    own_stack, tmp_path
):
    stack = own_stack
    (tmp_path / "work.ics").write_bytes(
        calendar(meeting("Soon", clock.now() + timedelta(minutes=10)))
    )
    with stack.client() as client:
        guest = client.add_user("guest")
        client.add_source(path=str(tmp_path / "work.ics"))
        proposed = client.propose(Proposal(key="k", text="Stretch"))
        wait_for(lambda: len(client.cards()) == 2)
        client.answer(proposed, "dismiss", reason="never_again")
        wait_for(client.mutes)
        before = client.cards(), client.mutes(), [source.id for source in client.sources()]
    wait_for(lambda: len(stack.published()) == 3)

    stack.stop()
    for server in ("postgres", "redis"):
        shutil.rmtree(stack.folder / server)
    stack.start()

    with stack.client() as client, stack.client(guest.token) as as_guest:
        assert (client.cards(), client.mutes(), [s.id for s in client.sources()]) == before
        assert as_guest.me().user == "guest"
    assert [delivery["body"] for delivery in delivery_stream(stack)[3:]] == ["last"]
    stack.run("replay", "--verify")


def test_after_being_down_it_looks_at_the_calendar_before_it_speaks(own_stack):
    stack = own_stack
    with stack.client() as client:
        client.change_settings({"rules.meeting_changed": "off", "rules.meetings_clash": "off"})
    due = clock.now() + timedelta(seconds=5)
    kept, dropped = (meeting(name, due + timedelta(minutes=15)) for name in ("Kept", "Dropped"))
    with Feed(calendar(kept, dropped)) as feed:
        with stack.client() as client:
            client.add_source(url=feed.url)
        wait_for(lambda: stack.events("plan_changed"))
        stack.stop()
        if clock.now() > due:
            pytest.skip("the machine was too slow to stop before the reminder")
        feed.body = calendar(kept)
        wait_for(lambda: clock.now() > due)
        stack.start()
        [delivery] = wait_for(stack.published)
    assert "Kept" in delivery["body"]
    assert "Dropped" not in delivery["body"]
