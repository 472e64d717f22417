"""Whether approved cards go out, and how soon."""

from prometheus_client import Counter, Histogram

from crosspoll_common import clock
from crosspoll_common.metrics import SECONDS
from crosspoll_events.cards import DeliveryLapsed, DeliveryPublished
from crosspoll_events.envelope import Envelope
from crosspoll_events.verdicts import CardApproved

PUBLISHED = Counter("crosspoll_cards_published", "Cards put on the delivery stream.")
LAPSED = Counter("crosspoll_cards_lapsed", "Approved cards that were not sent in time.")
ROUTING_DELAY = Histogram(
    "crosspoll_routing_delay_seconds", "From a card's approval to its routing.", buckets=SECONDS
)


def observe(event: Envelope) -> None:
    match event.data:
        case CardApproved():
            ROUTING_DELAY.observe((clock.now() - event.time).total_seconds())
        case DeliveryPublished(interrupts=True):
            PUBLISHED.inc()
        case DeliveryLapsed(interrupts=True):
            LAPSED.inc()
