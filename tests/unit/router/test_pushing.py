"""Paired channels: who is tried, in what order, and how often."""

from hypothesis import given
from hypothesis import strategies as st

from crosspoll_events.cards import CardReceived, CardSeen
from crosspoll_events.channels import ChannelPaired, PushEnded, TestCardRequested
from crosspoll_events.frames import PresenceChanged
from crosspoll_router.pushes import Push
from crosspoll_router.routing import route
from crosspoll_router.sending import result_of
from tests.support.predictions import noon_plus
from tests.unit.router.driving import MEETING, answered, approved, router
from tests.unit.router.world import World

DOWN = {"outcome": "failed", "problem": "It is down."}


def tries(world):
    return [(seconds, channel) for seconds, channel, kind, _ in world.pushed if kind == "card"]


def test_an_urgent_card_goes_straight_to_the_phone_and_stops_there():
    world = World().pair("discord").pair("phone")
    world.propose(urgency="immediate")

    assert tries(world.wait(minutes=10)) == [(0, "phone")]
    assert world.cards()[0].received_at


def test_any_other_card_reaches_the_phone_only_if_nobody_is_looking_at_the_app():
    def after(acknowledgement):
        world = World().pair("phone")
        return tries(world.tell(acknowledgement(world.propose())).wait(minutes=10))

    assert after(lambda card: CardSeen(card_id=card)) == []
    assert after(lambda card: CardReceived(card_id=card, channel="acc")) == []
    assert after(lambda card: CardReceived(card_id=card, channel="acc", unattended=True)) == [
        (30, "phone")
    ]


def test_a_failing_channel_is_retried_while_the_next_ones_are_tried():
    world = World().pair("phone").pair("discord")
    world.script["phone"] = [DOWN] * 9
    world.propose(urgency="immediate")

    # The app is next at once, and has its 30 seconds. Once Discord takes it, the retries end.
    assert tries(world.wait(minutes=10)) == [
        *((0, "phone"), (2, "phone"), (12, "phone"), (30, "discord"))
    ]


def test_a_card_that_nobody_took_says_so_and_why():
    world = World().pair("phone")
    world.script["phone"] = [DOWN] * 9
    world.propose(urgency="immediate")

    [card] = world.wait(minutes=30).cards()
    assert [seconds for seconds, _ in tries(world)] == [0, 2, 12, 42, 162]
    assert (card.status, card.received_at, card.push_problem) == (
        "delivered",
        None,
        "phone: It is down.",
    )


def test_retries_end_where_quiet_hours_begin():
    world = World(**{"delivery.quiet_hours.start": "12:01"}).pair("phone")
    world.script["phone"] = [DOWN] * 9
    world.propose(urgency="immediate")

    assert [seconds for seconds, _ in tries(world.wait(minutes=30))] == [0, 2, 12, 42]


def test_a_card_that_was_just_asked_for_is_pushed_in_quiet_hours():
    world = World(**{"delivery.quiet_hours.start": "11:00"}).pair("phone")

    assert tries(world.tell(TestCardRequested(card_id="t", channel="phone"))) == [(0, "phone")]


def test_an_expired_card_is_taken_off_ntfy_and_left_elsewhere():
    world = World().pair("phone", kind="ntfy").pair("hook", carries="all")
    world.propose(urgency="immediate")

    sent = world.wait(hours=2).pushed
    assert [each for each in sent if each[2] != "card"] == [(3_600, "phone", "withdraw", "m1")]


def test_a_rate_limit_holds_for_later_cards_too():
    world = World(**{"safety.min_interval_sec": "0"}).pair("phone")
    world.script["phone"] = [DOWN | {"retry_at": noon_plus(seconds=90)}]
    world.answer(world.propose("a", urgency="immediate"), "dismiss")
    world.propose("b", urgency="immediate")

    assert [each[:3] for each in world.wait(minutes=5).pushed] == [
        *((0, "phone", "card"), (90, "phone", "card"))
    ]


def test_a_channel_that_is_gone_is_left_alone_until_it_is_paired_again():
    world = World().pair("phone")
    world.script["phone"] = [{"outcome": "gone", "problem": "It was deleted."}]
    for key in "ab":
        world.propose(key, urgency="immediate")
        world.wait(minutes=5)
    world.pair("phone").propose("c", urgency="immediate")

    assert tries(world) == [(0, "phone"), (600, "phone")]


def test_an_answer_withdraws_the_pushed_card_by_its_handle():
    world = World().pair("phone")
    world.answer(world.propose(urgency="immediate"))

    assert world.pushed == [(0, "phone", "card", ""), (0, "phone", "withdraw", "m1")]


def copying_to(*channels):
    """Card `a` is published, and its pushes are under way."""
    about = {"kind": "any", "label": "", "sealed_options": "", "carries": "all"}
    pairings = (ChannelPaired(channel=channel, **about) for channel in channels)
    return publish(router(*pairings, approved(MEETING)))


def publish(scenario):
    [sending] = (job for job in scenario.jobs if not isinstance(job.request, Push))
    return scenario.when(result_of(sending, scenario.now))


def fail_first_push(scenario):
    push = scenario.jobs[0].request
    about = {"push_id": push.id, "card_id": "a", "channel": push.channel.channel, "kind": "card"}
    return scenario.when(PushEnded(**about, **DOWN))


def test_a_push_that_fails_is_not_retried_if_the_card_was_answered_meanwhile():
    scenario = publish(copying_to("hook").when(answered("dismiss")))

    assert fail_first_push(scenario).when_due().jobs == []


def test_a_retry_does_not_cut_short_a_push_that_is_under_way():
    scenario = fail_first_push(copying_to(*"abcde"))
    under_way = {job.key for job in scenario.jobs}

    assert under_way < {job.key for job in scenario.when_due().jobs}


def test_a_copy_neither_stands_in_for_the_person_nor_goes_to_a_channel_for_actions():
    world = World().pair("archive", "all").pair("lights", "none").pair("phone")
    world.propose()

    assert tries(world.wait(minutes=5)) == [(0, "archive"), (30, "phone")]


def test_a_token_answers_one_delivery_once():
    world = World()
    card = world.propose()
    world.answer(card, "later", attempt=1).answer(card, "accept", attempt=1).wait(minutes=11)
    assert world.answer(card, "dismiss", attempt=1).cards()[0].status == "delivered"

    assert world.answer(card, "accept", attempt=2).cards()[0].status == "accepted"


def test_a_test_card_passes_every_limit_and_uses_up_none():
    world = World(**{"delivery.quiet_hours": "11:00-12:01"}).pair("phone").pair("discord")
    world.tell(TestCardRequested(card_id="t", channel="discord")).wait(minutes=1)
    world.propose()

    assert tries(world) == [(0, "discord")]
    assert world.titles() == ["A test card", "Card a"]


CHANNELS = st.sampled_from(["watch", "phone", "visionclaw", "macos", "discord", "hook"])


@given(
    st.sampled_from(["immediate", "soon"]),
    st.builds(
        PresenceChanged,
        active_devices=st.sets(st.sampled_from(["watch", "macbook"])).map(tuple),
        commuting=st.booleans(),
    ),
    st.just("acc") | CHANNELS,
    st.dictionaries(CHANNELS, st.sampled_from(["routed", "all", "none"])),
)
def test_a_card_always_has_somewhere_to_go_and_each_channel_once(
    urgency, presence, default, paired
):
    targets, fallbacks = route(urgency, presence, default, paired)
    first, everywhere = ([t.channel for t in part] for part in (targets, targets + fallbacks))

    assert first
    assert len(everywhere) == len(set(everywhere))
    for channel, carries in paired.items():
        if carries != "routed":
            assert (channel in first) == (channel in everywhere) == (carries == "all")
        elif channel != "visionclaw":  # Its queue is only of use on the way.
            assert channel in everywhere


def test_a_card_that_only_an_unwatched_screen_took_has_reached_nobody():
    world = World()
    world.tell(CardReceived(card_id=world.propose(), channel="acc", unattended=True))

    assert world.cards()[0].received_at is None
