"""What a device that was away should be told, and what it knows already."""

from collections.abc import Container, Iterable
from datetime import datetime

from crosspoll_events.cards import Delivery

Numbered = tuple[int, Delivery]

REMEMBERED_CARDS = 1_000


class Revisions:
    """The latest revision of each recent card."""

    def __init__(self) -> None:
        self._latest: dict[str, int] = {}

    def admit(self, delivery: Delivery) -> bool:
        """Note the delivery, and say whether it is news."""
        if delivery.revision <= self._latest.get(delivery.card_id, 0):
            return False
        self._latest[delivery.card_id] = delivery.revision
        if len(self._latest) > REMEMBERED_CARDS:
            del self._latest[next(iter(self._latest))]
        return True


def what_is_left(
    missed: Iterable[Numbered], now: datetime, maybe_shown: Container[int] = ()
) -> list[Numbered]:
    """Each card's latest revision, less what expired, or came and went unseen.

    `maybe_shown` numbers what the device was handed before, and did not acknowledge. Such a card
    may be on its screen, and so must be withdrawn.
    """
    stories: dict[str, list[Numbered]] = {}
    for sequence, delivery in missed:
        stories.setdefault(delivery.card_id, []).append((sequence, delivery))
    left = []
    for story in stories.values():
        kinds = [delivery.kind for _, delivery in story]
        sequence, latest = story[-1]
        unseen = kinds[0] == "card" and story[0][0] not in maybe_shown
        if latest.expires_at <= now or (unseen and latest.kind == "withdraw"):
            continue
        if latest.kind == "update" and "card" in kinds:  # The device has nothing to update.
            latest = latest.model_copy(update={"kind": "card"})
        left.append((sequence, latest))
    return sorted(left, key=lambda numbered: numbered[0])
