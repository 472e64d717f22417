"""The result of trying to send, and the worker that does it."""

from datetime import datetime

from crosspoll_common import clock
from crosspoll_common.deliveries import Deliveries
from crosspoll_common.rules import Job
from crosspoll_events.cards import (
    DeliveryLapsed,
    DeliveryPublished,
    DeliveryRequested,
    DeliveryResult,
)
from crosspoll_events.envelope import Event
from crosspoll_router.wording import worded


async def send(deliveries: Deliveries, user: str, job: Job) -> Event:
    request = job.request
    assert isinstance(request, DeliveryRequested)
    sent_at = None
    for target in request.targets:
        delivery = worded(request.delivery, target)
        # A crash may have come between sending it and logging that.
        if earlier := await deliveries.find(user, delivery):
            sent_at = earlier.time
        elif clock.now() < request.send_by:
            await deliveries.send(user, delivery)
            sent_at = clock.now()
    return result_of(job, sent_at)


def result_of(job: Job, sent_at: datetime | None) -> DeliveryPublished | DeliveryLapsed:
    request = job.request
    assert isinstance(request, DeliveryRequested)
    about = DeliveryResult(
        request_id=job.key,
        card_id=request.delivery.card_id,
        attempt=request.attempt,
        kind=request.delivery.kind,
        is_fallback=request.is_fallback,
    )
    return (
        DeliveryPublished(**dict(about), at=sent_at) if sent_at else DeliveryLapsed(**dict(about))
    )
