"""A plugin's card, accepted or run unasked, on a real stack."""

from crosspoll_client import Proposal
from crosspoll_events.predictions import Action
from tests.support.stack import wait_for

TIMER = Action(type="execute", payload={"command": "set_timer", "args": {"minutes": 0.01}})


def titled(person, title):
    return wait_for(lambda: [card for card in person.client.cards() if card.title == title])[0]


def test_an_accepted_timer_reports_and_rings(stack, me):
    card_id = me.client.propose(Proposal(key="tea", text="Time the tea?", action=TIMER))
    assert titled(me, "Time the tea?").runs == "set_timer minutes=0.01"

    assert "timer is set" in stack.run("answer", card_id, "accept", **me.env).stdout
    me.client.answer(card_id, "accept")

    titled(me, "Timer: time is up")
    assert len(stack.events("action_requested", user=me.name)) == 1


def test_an_allowed_command_runs_unasked_and_is_announced(stack, me):
    assert stack.json("actions", "allow", "set_timer", **me.env)["approved"]
    me.client.propose(Proposal(key="tea", text="Time the tea", action=TIMER, confidence=1))

    assert titled(me, "Done (unasked): Time the tea").accept_label == "Undo"
    assert titled(me, "Time the tea").status == "auto_executed"
    assert [c["command"] for c in stack.json("actions", **me.env) if c["approved"]] == ["set_timer"]
    assert not me.client.permit("set_timer", unasked=False).allowed


def test_a_held_back_card_can_be_wanted(stack, me):
    card_id = me.client.propose(Proposal(key="k", text="A long shot", confidence=0.3))
    wait_for(lambda: me.client.cards(held_back=True))
    assert stack.json("want", card_id, **me.env)["wantedAt"]

    [feedback] = wait_for(lambda: me.client.why(card_id).feedback)
    assert (feedback.evidence, bool(me.client.card(card_id).wanted_at)) == ("wanted", True)


def test_the_zone_follows_a_device_until_it_is_pinned(me):
    def zone_after_a_report_of(zone):
        me.client.call("PUT", "/zone", json={"timezone": zone})
        return me.client.me().timezone

    assert zone_after_a_report_of("Asia/Tokyo") == "Asia/Tokyo"
    me.client.change_settings({"timezone": "Europe/Berlin"})
    assert zone_after_a_report_of("America/Lima") == "Europe/Berlin"
