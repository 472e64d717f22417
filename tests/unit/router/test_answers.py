import pytest

from crosspoll_events.cards import (
    CardClosed,
    CardSnoozed,
    DeliveryRequested,
    RedeliveryRequested,
    RouterWoke,
)
from crosspoll_router.sending import result_of
from tests.support.predictions import NOON, fact, noon_plus, settings
from tests.unit.router.driving import MEETING, answered, approved, router, showing, work


def put_off(scenario, **fields):
    work(scenario.when(answered("later", **fields)))
    return scenario


@pytest.mark.parametrize(
    ("answer", "details", "outcome"),
    [
        ("accept", {}, "accepted"),
        ("dismiss", {"reason": "too_obvious"}, "rejected"),
        ("edit", {"text": "Only the link."}, "modified"),
    ],
)
def test_a_final_answer_closes_the_card(answer, details, outcome):
    closed = CardClosed(
        card_id="a", predictions=(MEETING,), outcome=outcome, delivered_at=NOON, **details
    )
    showing().when(answered(answer, **details)).then(DeliveryRequested, closed)


@pytest.mark.parametrize("second", ["accept", "dismiss", "later", "edit"])
def test_the_first_final_answer_wins(second):
    showing().when(answered("accept"), answered(second)).then_nothing()


def test_an_answer_to_an_unknown_card_changes_nothing():
    router().when(answered("accept")).then_nothing()


def test_an_answer_logged_before_the_delivery_is_followed_by_its_withdrawal():
    scenario = router(approved(MEETING)).when(answered("accept"))
    scenario.then(DeliveryRequested, CardClosed)
    assert work(scenario) == [("card", 1, "acc"), ("withdraw", 2, "acc")]
    assert scenario.due is None


def test_later_takes_the_card_away_and_asks_the_rails_before_bringing_it_back():
    scenario = showing().when(answered("later"))
    scenario.then(DeliveryRequested, CardSnoozed(card_id="a", until=noon_plus(minutes=10)))
    assert work(scenario) == [("withdraw", 2, "acc")]
    again = scenario.when_due().then(RedeliveryRequested)
    assert (again.prediction.id, again.attempt, again.prediction.merge_key) == ("a", 2, "")
    scenario.when(approved(again.prediction, at=scenario.now, attempt=2))
    assert work(scenario) == [("card", 3, "acc")]


def test_later_lasts_as_long_as_the_answer_or_else_the_setting_says():
    assert put_off(showing(), snooze_min=3).due == noon_plus(minutes=3)
    scenario = showing().when(settings(delivery={"snooze_min": 5}))
    assert put_off(scenario).due == noon_plus(minutes=5)


def test_a_card_put_off_past_its_end_comes_back_a_minute_before():
    assert put_off(showing(), snooze_min=60).due == noon_plus(minutes=14)


def test_a_card_put_off_in_its_last_minute_just_expires():
    assert put_off(showing().after(minutes=14)).when_due().then(CardClosed).outcome == "expired"


def test_repeating_later_does_not_lengthen_it():
    scenario = put_off(showing()).after(minutes=1).when(answered("later"))
    scenario.then_nothing()
    assert scenario.due == noon_plus(minutes=10)


def test_later_logged_before_the_delivery_still_holds():
    assert put_off(router(approved(MEETING))).due == noon_plus(minutes=10)


def test_a_card_answered_while_the_rails_judge_its_return_stays_away():
    scenario = put_off(showing()).when_due()
    scenario.when(answered("dismiss")).then(CardClosed)
    scenario.when(approved(MEETING, at=scenario.now, attempt=2)).then_nothing()


def test_a_card_that_the_rails_never_let_back_expires():
    scenario = put_off(showing()).when_due()
    assert scenario.when_due().then(CardClosed).outcome == "expired"


def test_an_unanswered_card_expires_once():
    scenario = showing().when_due()
    closed = scenario.then(CardClosed)
    assert (closed.outcome, closed.delivered_at) == ("expired", NOON)
    assert (scenario.now, scenario.due) == (MEETING.expires_at, None)
    scenario.when(RouterWoke()).then_nothing()


def test_a_card_does_not_expire_before_it_is_known_whether_it_went():
    scenario = router(approved(MEETING)).after(minutes=20).when(RouterWoke())
    scenario.then_nothing()
    scenario.when(result_of(scenario.jobs[0], NOON))
    assert scenario.when_due().then(CardClosed).delivered_at == NOON


def test_an_answer_counts_for_a_day_after_expiry():
    scenario = showing().when_due().after(hours=23).when(approved(fact("other")))
    scenario.when(answered("later")).then_nothing()
    assert scenario.when(answered("accept")).then(CardClosed).outcome == "accepted"


def test_an_expired_card_is_forgotten_after_that_day():
    scenario = showing().when_due().after(hours=25)
    scenario.when(answered("accept")).then_nothing()
    assert list(scenario.when(approved(fact("other"))).state.cards) == ["other"]


def test_an_approval_that_lapsed_goes_back_to_the_rails():
    scenario = router(approved(MEETING)).after(minutes=2)
    assert work(scenario) == []
    assert scenario.then(RedeliveryRequested).attempt == 2


def test_a_card_that_lapsed_past_its_end_expires_unsent():
    scenario = router(approved(MEETING)).after(hours=11)
    assert work(scenario) == []
    closed = scenario.when_due().then(CardClosed)
    assert (closed.outcome, closed.delivered_at) == ("expired", None)


def test_a_repeated_result_does_not_skip_the_next_delivery():
    scenario = router(approved(MEETING), approved(fact("other")))
    result = result_of(scenario.jobs[0], NOON)
    [job] = scenario.when(result, result).jobs
    assert job.request.delivery.card_id == "other"
