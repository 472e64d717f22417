from datetime import timedelta
from types import SimpleNamespace

from crosspoll_common import clock
from crosspoll_events.cards import DeliveryLapsed, DeliveryPublished
from crosspoll_events.frames import PresenceChanged
from crosspoll_router.sending import send
from tests.support.predictions import NOON, reminder
from tests.unit.router.driving import approved, router

HOUR = timedelta(hours=1)


class FakeDeliveries:
    def __init__(self, *already_on):
        self.already_on, self.sent = already_on, []

    async def find(self, user, delivery):
        return SimpleNamespace(time=NOON) if delivery.channel in self.already_on else None

    async def send(self, user, delivery):
        self.sent.append((user, delivery.channel, delivery.format))


def job_for_two_devices(approved_at):
    presence = PresenceChanged(active_devices=("watch",), commuting=True)
    return router(presence, approved(reminder(expires_at=approved_at + HOUR), at=approved_at)).jobs[
        0
    ]


async def test_each_target_gets_the_card_in_its_own_format():
    stream = FakeDeliveries()
    result = await send(stream, "owner", job_for_two_devices(clock.now() + HOUR))
    assert isinstance(result, DeliveryPublished)
    assert stream.sent == [
        ("owner", "watch", "haptic_notification"),
        ("owner", "visionclaw", "voice_brief"),
    ]


async def test_nothing_is_sent_after_the_deadline():
    stream = FakeDeliveries()
    result = await send(stream, "owner", job_for_two_devices(clock.now() - HOUR))
    assert (type(result), stream.sent) == (DeliveryLapsed, [])


async def test_a_crash_between_two_targets_repeats_neither():
    stream = FakeDeliveries("watch")
    await send(stream, "owner", job_for_two_devices(clock.now() + HOUR))
    assert [channel for _, channel, _ in stream.sent] == ["visionclaw"]


async def test_a_card_sent_just_before_a_long_outage_is_reported_as_sent_then():
    stream = FakeDeliveries("watch")
    result = await send(stream, "owner", job_for_two_devices(clock.now() - HOUR))
    assert (result.at, stream.sent) == (NOON, [])
