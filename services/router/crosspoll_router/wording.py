"""Words a delivery to fit its format."""

from crosspoll_events.cards import Delivery, Target


def worded(delivery: Delivery, target: Target) -> Delivery:
    return delivery.model_copy(update=dict(target))
