"""The prompt of each kind of card, from days that the real rules have lived."""

import json

import pytest

from crosspoll_dpo_exporter import prompts
from crosspoll_events.frames import FrameBuilt
from crosspoll_events.predictions import PredictionProposed, PredictionsMade
from crosspoll_events.sources import SourceSharingChanged
from crosspoll_events.twin import InferenceRequested
from tests.support.calendars import calendar, meeting
from tests.support.days import WITH_A_MODEL, silent_twin
from tests.support.predictions import suggestion
from tests.unit.collector.samples import at
from tests.unit.days.life import Life


def prompts_by_rule(local_only=None):
    files = {"a.ics": calendar(meeting("Therapy", at("10:00"))), "todo.txt": b"Pay due:2026-06-01"}
    life = Life(files, settings={"rules.morning_brief": "off"})
    if local_only:
        life.simulation.tell(SourceSharingChanged(source_id=local_only, local_only=True))
    life.until("09:52").simulation.tell(
        PredictionProposed(key="k", text="Hi", urgency="soon", confidence=1, expires_at=at("11:00"))
    )
    built = {event.data.frame.id: event.data for event in life.simulation.events(FrameBuilt)}
    return {
        card.rule: prompts.of_other_card(card, built[card.context_frame_id], life.settings)
        for event in life.simulation.events(PredictionsMade)
        for card in event.data.predictions
    }


def test_a_rules_card_and_a_plugins_are_given_the_situation_in_which_they_were_made():
    found = prompts_by_rule()
    reminder, proposal = (
        json.loads(found[r].context)["context"] for r in ("meeting_soon", "plugin")
    )

    assert (reminder["now"], proposal["now"]) == ("Mon 09:45", "Mon 09:52")
    assert reminder["calendar"]["today"][0]["title"] == "Therapy"
    assert reminder["calendar"]["today"][0]["ref"] == found["meeting_soon"].about
    assert found["plugin"].key != found["meeting_soon"].key


def test_only_a_card_that_owes_nothing_to_a_local_only_source_can_be_shared():
    found = prompts_by_rule(local_only="a.ics")

    assert found["meeting_soon"].shareable_context == ""
    for rule in ("task_due", "plugin"):
        assert "Pay" in found[rule].shareable_context
        assert "Therapy" not in found[rule].shareable_context
        assert "Therapy" in found[rule].context


@pytest.mark.parametrize("hosted", [True, False])
def test_a_twins_card_has_the_prompt_that_its_model_was_given(hosted):
    files = {
        "a.ics": calendar(meeting("Therapy", at("10:00"))),
        "b.ics": calendar(meeting("Call", at("10:00"))),
    }
    life = Life(files, settings=WITH_A_MODEL, twin=silent_twin)
    life.simulation.tell(SourceSharingChanged(source_id="a.ics", local_only=True))
    request = life.until("09:45").simulation.events(InferenceRequested)[-1].data

    kept = prompts.of_twin_card(suggestion(), request, hosted, ("a.ics",))

    assert kept.instructions == request.instructions
    assert kept.context == (request.shareable_context if hosted else request.context)
    assert ("Therapy" in kept.context, kept.shareable_context) == (
        not hosted,
        None if hosted else "",
    )
