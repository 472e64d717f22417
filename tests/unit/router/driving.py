"""Drives the router's rules alone, standing in for safety and the sending worker."""

from datetime import timedelta

from crosspoll_common.testing import given
from crosspoll_events.cards import CardAnswered
from crosspoll_events.frames import PresenceChanged
from crosspoll_events.verdicts import CardApproved
from crosspoll_router.rules import RULES
from crosspoll_router.sending import result_of
from tests.support.predictions import NOON, noon_plus, reminder

MEETING = reminder("a", expires_at=noon_plus(minutes=15))
NEXT_MEETING = reminder("b", expires_at=noon_plus(minutes=30))
EVERY_DEVICE = PresenceChanged(active_devices=("watch", "macbook"))


def approved(*predictions, at=NOON, attempt=1):
    return CardApproved(
        card_id=predictions[0].id,
        attempt=attempt,
        predictions=predictions,
        tier="prominent_card",
        checks=(),
        send_by=at + timedelta(minutes=1),
    )


def answered(answer, **fields):
    return CardAnswered(card_id="a", answer=answer, **fields)


def router(*past):
    return given(RULES, *past, now=NOON)


def showing(*predictions, presence=None):
    """Card `a` has just gone out."""
    scenario = router(presence or PresenceChanged(), approved(*predictions or [MEETING]))
    work(scenario)
    return scenario


def work(scenario):
    """Let the worker empty the queue. Returns what it published, as (kind, revision, channel)."""
    sent = []
    while scenario.jobs:
        [job] = scenario.jobs
        request, delivery = job.request, job.request.delivery
        in_time = scenario.now < request.send_by
        if in_time:
            sent += [(delivery.kind, delivery.revision, each.channel) for each in request.targets]
        scenario.when(result_of(job, scenario.now if in_time else None))
    return sent
