import pytest

from crosspoll_events.cards import CardReceived, CardSeen, DeliveryRequested
from crosspoll_events.frames import PresenceChanged
from tests.support.predictions import fact, noon_plus, settings
from tests.unit.router.driving import (
    EVERY_DEVICE,
    MEETING,
    answered,
    approved,
    router,
    showing,
    work,
)

WATCH, GLASSES = "watch/haptic_notification", "visionclaw/voice_brief"
BANNER, CARD = "acc/banner_notification", "acc/prediction_card"
LAPTOP = "macos/notification_center"


def named(targets):
    return [f"{target.channel}/{target.format}" for target in targets]


@pytest.mark.parametrize(
    ("urgency", "devices", "commuting", "targets", "fallbacks"),
    [
        ("immediate", ["watch", "macbook"], False, [WATCH], [BANNER, LAPTOP]),
        ("immediate", ["watch"], True, [WATCH, GLASSES], [BANNER]),
        ("immediate", ["macbook"], True, [BANNER], [GLASSES, LAPTOP]),
        ("immediate", [], False, [BANNER], []),
        ("soon", ["macbook"], True, [GLASSES], [LAPTOP, CARD]),
        ("soon", ["macbook", "watch"], False, [LAPTOP], [CARD, WATCH]),
        ("whenever", ["iphone"], False, [CARD], []),
    ],
)
def test_urgency_then_context_picks_the_device(urgency, devices, commuting, targets, fallbacks):
    presence = PresenceChanged(active_devices=devices, commuting=commuting)
    request = router(presence, approved(fact(urgency=urgency))).then(DeliveryRequested)
    assert (named(request.targets), named(request.fallbacks)) == (targets, fallbacks)


def test_the_default_channel_is_a_setting_and_is_not_tried_twice():
    scenario = router(settings(delivery={"default_channel": "macos"}), EVERY_DEVICE)
    request = scenario.when(approved(MEETING)).then(DeliveryRequested)
    assert named(request.fallbacks) == ["macos/banner_notification"]


def test_an_unacknowledged_card_tries_the_next_device_every_30_seconds():
    scenario = showing(presence=EVERY_DEVICE)
    assert scenario.due == noon_plus(seconds=30)
    assert work(scenario.when_due()) == [("card", 1, "acc")]
    assert scenario.due == noon_plus(seconds=60)
    assert work(scenario.when_due()) == [("card", 1, "macos")]
    assert scenario.due == MEETING.expires_at


@pytest.mark.parametrize(
    "sign", [CardReceived(card_id="a", channel="watch"), CardSeen(card_id="a")]
)
@pytest.mark.parametrize("overtakes_the_result", [False, True])
def test_an_acknowledgement_ends_the_fallback(sign, overtakes_the_result):
    scenario = router(EVERY_DEVICE, approved(MEETING))
    if not overtakes_the_result:
        work(scenario)
    work(scenario.when(sign))
    assert scenario.due == MEETING.expires_at


def test_a_fallback_that_was_slept_through_is_not_sent():
    scenario = showing(presence=EVERY_DEVICE).after(minutes=5)
    assert work(scenario.when_due()) == []
    assert scenario.due == MEETING.expires_at


def test_an_answer_clears_the_card_from_every_device_that_it_reached():
    scenario = showing(presence=EVERY_DEVICE)
    work(scenario.when_due())
    sent = work(scenario.when(answered("accept")))
    assert sent == [("withdraw", 2, "watch"), ("withdraw", 2, "acc")]
