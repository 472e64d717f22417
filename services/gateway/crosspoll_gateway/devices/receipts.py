"""A device's acknowledgement to JetStream is its receipt."""

import json
from datetime import timedelta

import nats.js.errors
from nats.aio.msg import Msg
from nats.js import api

from crosspoll_common.deliveries import DELIVERY
from crosspoll_common.log import ensure_stream
from crosspoll_common.resources import Resources
from crosspoll_events.cards import CardReceived, Delivery
from crosspoll_gateway.devices.sharing import WorkQueue
from crosspoll_gateway.inbox import submit

RECEIPTS = WorkQueue("receipts", "RECEIPTS", from_the_start=True)
KEPT_FOR = timedelta(hours=1)


async def keep_reports(resources: Resources) -> None:
    """The server reports an acknowledgement just once, and no gateway may be listening then."""
    config = api.StreamConfig(
        name=RECEIPTS.stream,
        subjects=[f"$JS.EVENT.METRIC.CONSUMER.ACK.{DELIVERY}.*"],
        retention=api.RetentionPolicy.WORK_QUEUE,
        max_age=KEPT_FOR.total_seconds(),
        num_replicas=resources.config.nats_replicas,
    )
    await ensure_stream(resources.log.jetstream, config)


async def record(resources: Resources, report: Msg) -> None:
    try:
        taken = await resources.log.jetstream.get_msg(
            DELIVERY, json.loads(report.data)["stream_seq"]
        )
    except nats.js.errors.NotFoundError:
        return
    assert taken.subject
    delivery = Delivery.model_validate_json(taken.data or b"")
    if delivery.kind != "withdraw" and report.metadata.timestamp < delivery.expires_at:
        received = CardReceived(card_id=delivery.card_id, channel=delivery.channel)
        await submit(resources, taken.subject.split(".")[1], received)
