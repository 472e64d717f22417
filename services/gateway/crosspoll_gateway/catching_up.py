"""What a device that was away should be told."""

from collections.abc import Iterable
from datetime import datetime

from crosspoll_events.cards import Delivery

Numbered = tuple[int, Delivery]


def what_is_left(missed: Iterable[Numbered], now: datetime) -> list[Numbered]:
    """Each card's latest revision, less what expired, or came and went unseen."""
    stories: dict[str, list[Numbered]] = {}
    for sequence, delivery in missed:
        stories.setdefault(delivery.card_id, []).append((sequence, delivery))
    left = []
    for story in stories.values():
        kinds = [delivery.kind for _, delivery in story]
        sequence, latest = story[-1]
        if latest.expires_at <= now or (kinds[0], kinds[-1]) == ("card", "withdraw"):
            continue
        if latest.kind == "update" and "card" in kinds:  # The device has nothing to update.
            latest = latest.model_copy(update={"kind": "card"})
        left.append((sequence, latest))
    return sorted(left, key=lambda numbered: numbered[0])
