from crosspoll_events.cards import (
    CardRevised,
    CardWithdrawn,
    DeliveryRequested,
    RedeliveryRequested,
)
from tests.support.predictions import fact, revised, withdrawn
from tests.unit.router.driving import (
    MEETING,
    NEXT_MEETING,
    answered,
    approved,
    router,
    showing,
    work,
)

NEW_ROOM = revised(MEETING, prediction="Now in room 2")


def queued(scenario):
    return scenario.jobs[0].request.delivery


def test_a_revision_updates_the_card_once():
    scenario = showing().when(NEW_ROOM)
    assert queued(scenario).body == "Now in room 2"
    assert work(scenario) == [("update", 2, "acc")]
    scenario.when(NEW_ROOM).then_nothing()


def test_a_withdrawal_takes_the_card_back_once():
    scenario = showing().when(withdrawn(MEETING))
    scenario.then(DeliveryRequested, CardWithdrawn(card_id="a"))
    assert queued(scenario).answers == ()
    assert work(scenario) == [("withdraw", 2, "acc")]
    scenario.when(withdrawn(MEETING)).then_nothing()
    scenario.when(answered("accept")).then_nothing()


def test_a_withdrawal_that_overtakes_the_approval_stops_the_card():
    router(withdrawn(MEETING)).when(approved(MEETING)).then(CardWithdrawn(card_id="a"))


def test_no_revision_undoes_a_withdrawal():
    router(withdrawn(MEETING), NEW_ROOM).when(approved(MEETING)).then(CardWithdrawn)


def test_a_revision_that_overtakes_the_approval_is_what_gets_sent():
    scenario = router(NEW_ROOM).when(approved(MEETING))
    assert queued(scenario).body == "Now in room 2"
    assert work(scenario) == [("card", 1, "acc")]


def test_a_merged_card_says_every_part_and_lasts_as_long_as_any():
    card = queued(router(approved(MEETING, NEXT_MEETING)))
    assert (card.title, card.body) == ("Title a, and 1 more", "Text a\nText b")
    assert card.expires_at == NEXT_MEETING.expires_at


def test_a_merged_card_shows_ten_parts_and_counts_the_rest():
    lines = queued(router(approved(*(fact(f"f{n}") for n in range(13))))).body.splitlines()
    assert lines[9:] == ["Text f9", "And 3 more."]


def test_withdrawing_the_leading_part_leaves_the_rest_under_the_same_id():
    scenario = showing(MEETING, NEXT_MEETING).when(withdrawn(MEETING))
    update = queued(scenario)
    assert (update.kind, update.card_id, update.title) == ("update", "a", "Title b")
    scenario.when(withdrawn(NEXT_MEETING)).then(DeliveryRequested, CardWithdrawn(card_id="a"))


def test_revising_one_part_leaves_the_other():
    scenario = showing(MEETING, NEXT_MEETING).when(revised(NEXT_MEETING, prediction="Moved"))
    assert queued(scenario).body == "Text a\nMoved"


def test_a_part_withdrawn_before_the_approval_is_never_shown():
    scenario = router(withdrawn(NEXT_MEETING), approved(MEETING, NEXT_MEETING))
    assert queued(scenario).body == "Text a"


def test_a_merged_card_comes_back_without_the_part_that_is_over():
    scenario = showing(MEETING, NEXT_MEETING).when(answered("later", snooze_min=20))
    work(scenario)
    again = scenario.when_due().then(RedeliveryRequested).prediction
    assert (again.id, again.topic_key) == ("a", NEXT_MEETING.topic_key)
    assert queued(scenario.when(approved(again, at=scenario.now, attempt=2))).body == "Text b"


def test_a_card_that_was_put_off_is_corrected_in_silence():
    scenario = showing().when(answered("later"))
    scenario.when(NEW_ROOM).then(CardRevised)
    scenario.when(withdrawn(MEETING)).then(CardWithdrawn)


def test_a_card_revised_while_the_rails_judge_its_return_is_judged_afresh():
    scenario = showing().when(answered("later"))
    work(scenario)
    scenario.when_due().when(revised(MEETING, may_wake=False))
    scenario.then(CardRevised, RedeliveryRequested)
    assert not scenario.decisions[1].prediction.may_wake
    scenario.when(approved(MEETING, at=scenario.now, attempt=2)).then_nothing()
    scenario.when(approved(MEETING, at=scenario.now, attempt=3)).then(DeliveryRequested)


def test_an_update_to_a_card_that_never_went_is_dropped():
    scenario = router(approved(MEETING), NEW_ROOM).after(minutes=2)
    assert work(scenario) == []
    assert scenario.then(RedeliveryRequested).prediction.prediction == "Now in room 2"


def test_an_expired_card_is_not_corrected():
    showing().when_due().when(withdrawn(MEETING)).then_nothing()
