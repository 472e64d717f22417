"""From one meeting's note to the next one's brief, through every service."""

from datetime import timedelta

import pytest

from crosspoll_client import ClientError, Proposal
from crosspoll_client.observations import Said
from crosspoll_common import clock
from tests.support.calendars import ORGANISER, calendar, just_ended, meeting, own_with
from tests.support.stack import wait_for

NOTE = "Sarah will approve the Q3 budget once travel is cut by 15 percent."
OTHER_NOTE = "Ben will approve the Q3 budget only if hiring is frozen."
SAID = "The travel figures for the Q3 budget are in the shared folder."
WHILE_MODELS_LOAD = 300


def cards_of(me, rule):
    return [card for card in me.client.cards() if card.rule == rule]


def test_accepting_a_meeting_card_brings_one_brief_that_quotes_the_right_note(stack, me, tmp_path):
    me.client.change_settings({"email": ORGANISER})
    past = just_ended("Budget", "Sarah Chen"), just_ended("Budget review", "Ben Roth", 18)
    (file := tmp_path / "work.ics").write_bytes(calendar(*past))
    me.client.add_source(path=str(file))
    wait_for(lambda: len(cards_of(me, "meeting_note")) == 2)
    for offer in cards_of(me, "meeting_note"):
        kept = me.client.answer(
            offer.id, "accept", text=NOTE if "Sarah" in offer.prediction else OTHER_NOTE
        )
        assert kept.result.outcome == "done"
    wait_for(lambda: len(me.client.documents()) == 2, WHILE_MODELS_LOAD)
    me.client.push(
        Said(role="other", author="Sarah Chen", text=SAID),
        Said(role="other", author="Ben Roth", text="The lift is broken."),
    )

    coming = meeting("Catch-up", clock.now() + timedelta(minutes=14), *own_with("Sarah Chen"))
    (other := tmp_path / "team.ics").write_bytes(calendar(coming))
    me.client.add_source(path=str(other))
    [reminder] = wait_for(lambda: cards_of(me, "meeting_soon"))
    assert (reminder.accept_label, NOTE in reminder.prediction) == ("Yes, prepare", True)
    for _ in range(2):
        me.client.answer(reminder.id, "accept")

    [brief] = wait_for(lambda: cards_of(me, "brief"), WHILE_MODELS_LOAD)
    case = me.client.case(brief.case_id)
    assert NOTE in brief.prediction
    assert {source.quote for source in case.answer.sources} == {NOTE, SAID}
    assert brief.case_id[:8] in stack.run("why", brief.id, **me.env).stdout
    me.client.answer(brief.id, "accept")
    sent = [event["data"] for event in stack.events("delivery_published", user=me.name)]
    assert [each["kind"] for each in sent if each["cardId"] == brief.id].count("card") == 1
    assert len(stack.events("case_opened", user=me.name)) == 1
    assert cards_of(me, "result") == []

    me.client.delete_case(brief.case_id)
    wait_for(lambda: not cards_of(me, "brief"))


def test_a_text_goes_with_accept_only_if_the_card_asks_for_a_note(me):
    card_id = me.client.propose(Proposal(key="tea", text="Tea?"))
    wait_for(me.client.cards)

    with pytest.raises(ClientError, match="does not ask for a note"):
        me.client.answer(card_id, "accept", text="Green")
