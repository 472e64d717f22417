import pytest

from crosspoll_events.cards import Delivery
from crosspoll_gateway.catching_up import what_is_left
from tests.support.predictions import NOON, noon_plus
from tests.support.samples import sample


def delivery(kind, revision, card_id="a", minutes_left=5):
    expires_at = noon_plus(minutes=minutes_left)
    return sample(Delivery, kind=kind, revision=revision, card_id=card_id, expires_at=expires_at)


@pytest.mark.parametrize(
    ("missed", "told"),
    [
        ([], []),
        ([("card", 1)], [("card", 1)]),
        ([("card", 1), ("card", 1)], [("card", 1)]),
        ([("card", 1), ("update", 2), ("update", 3)], [("card", 3)]),
        ([("card", 1), ("update", 2), ("withdraw", 3)], []),
        ([("update", 2), ("update", 3)], [("update", 3)]),
        ([("update", 2), ("withdraw", 3)], [("withdraw", 3)]),
        ([("card", 1), ("withdraw", 2), ("card", 3)], [("card", 3)]),
        ([("card", 3), ("update", 4)], [("card", 4)]),
        ([("card", 3), ("withdraw", 4)], []),
        ([("withdraw", 2), ("card", 3), ("withdraw", 4)], [("withdraw", 4)]),
    ],
    ids=str,
)
def test_a_device_is_told_only_where_each_card_now_stands(missed, told):
    left = what_is_left(enumerate(delivery(*each) for each in missed), NOON)
    assert [(each.kind, each.revision) for _, each in left] == told


def test_a_card_that_expired_meanwhile_is_left_out():
    assert what_is_left([(1, delivery("card", 1, minutes_left=0))], NOON) == []


def test_cards_come_in_the_order_of_the_stream_so_that_a_receipt_skips_none():
    missed = [delivery("card", 1, "a"), delivery("card", 1, "b"), delivery("update", 2, "a")]
    left = what_is_left(enumerate(missed, 1), NOON)
    assert [(sequence, each.card_id) for sequence, each in left] == [(2, "b"), (3, "a")]
