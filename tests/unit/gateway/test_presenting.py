from datetime import timedelta

import pytest

from crosspoll_events.predictions import Cost
from crosspoll_gateway.presenting import present
from crosspoll_router.projection import CARDS
from tests.support.predictions import NOON, fact, made, noon_plus, suggestion, withdrawn
from tests.unit.router.driving import MEETING, answered
from tests.unit.safety.lagging import Lagging


def world_after(*inputs):
    world = Lagging(NOON)
    world.tell(*inputs)
    return world


def card_in(world):
    [row] = [row for row in world.rows(CARDS) if row["id"] == "a"]
    return present(row)


@pytest.mark.parametrize(
    ("then", "status", "reason"),
    [
        ([], "delivered", None),
        ([answered("accept")], "accepted", None),
        ([answered("edit", text="Shorter.")], "accepted", None),
        ([answered("dismiss")], "rejected", None),
        ([answered("later")], "pending", None),
        ([withdrawn(MEETING)], "expired", "withdrawn"),
    ],
)
def test_a_delivered_card_shows_what_became_of_it(then, status, reason):
    world = world_after(made(MEETING))
    world.tell(*then)
    card = card_in(world)
    assert (card.status, card.reason) == (status, reason)
    assert (card.delivered_at, card.channels) == (NOON, ("acc",))
    assert (card.responded_at is not None) == (status in ("accepted", "rejected"))


def test_a_held_card_is_pending_with_its_reason_until_it_goes():
    world = world_after(made(fact("first")), made(MEETING))
    assert (card_in(world).status, card_in(world).reason) == ("pending", "min_interval")
    world.run_until(noon_plus(minutes=3))
    assert (card_in(world).status, card_in(world).reason) == ("delivered", None)


def test_a_suppressed_card_is_expired_with_its_reason():
    card = card_in(world_after(made(suggestion(confidence=0.1))))
    assert (card.status, card.reason, card.delivered_at) == ("expired", "confidence", None)


def test_a_card_that_was_slept_through_is_missed():
    world = world_after()
    world.stall("sending", timedelta(hours=1))
    world.tell(made(MEETING))
    world.run_until(noon_plus(hours=2))
    card = card_in(world)
    assert (card.status, card.reason, card.delivered_at) == ("expired", "missed", None)


@pytest.mark.parametrize(
    ("ending", "reason"), [(answered("accept"), None), (withdrawn(MEETING), "withdrawn")]
)
def test_a_verdict_logged_after_the_card_ended_is_not_shown(ending, reason):
    world = world_after(made(MEETING))
    world.tell(answered("later", snooze_min=1))
    world.stall("safety", timedelta(seconds=90))
    world.run_until(noon_plus(seconds=70))
    world.tell(ending)
    world.run_until(noon_plus(minutes=5))
    assert card_in(world).reason == reason


def test_cost_is_shown_in_dollars():
    card = card_in(world_after(made(suggestion(cost=Cost(micro_usd=1500)))))
    assert card.cost.estimated_cost_usd == 0.0015
