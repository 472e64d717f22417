"""What a device that was away should be told."""

from collections.abc import Iterable
from datetime import datetime

from crosspoll_events.cards import Delivery

Numbered = tuple[int, Delivery]


def what_is_left(missed: Iterable[Numbered], now: datetime) -> list[Numbered]:
    """Each card's latest revision, less what expired, or came and went unseen."""
    latest: dict[str, Numbered] = {}
    never_shown: set[str] = set()
    for sequence, delivery in missed:
        if delivery.kind == "card" and delivery.card_id not in latest and delivery.revision == 1:
            never_shown.add(delivery.card_id)
        latest[delivery.card_id] = sequence, delivery
    left = []
    for sequence, delivery in latest.values():
        new = delivery.card_id in never_shown
        if delivery.expires_at > now and not (new and delivery.kind == "withdraw"):
            left.append(
                (sequence, delivery.model_copy(update={"kind": "card"}) if new else delivery)
            )
    return sorted(left, key=lambda numbered: numbered[0])
