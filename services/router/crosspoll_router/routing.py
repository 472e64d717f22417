"""Where a card goes."""

from typing import NamedTuple

from crosspoll_events.cards import Target
from crosspoll_events.frames import PresenceChanged
from crosspoll_events.predictions import Urgency

WATCH = Target(channel="watch", format="haptic_notification")
GLASSES = Target(channel="visionclaw", format="voice_brief")
LAPTOP = Target(channel="macos", format="notification_center")


class Route(NamedTuple):
    targets: tuple[Target, ...]
    fallbacks: tuple[Target, ...]


def route(urgency: Urgency, presence: PresenceChanged, default_channel: str) -> Route:
    watch = [WATCH] if "watch" in presence.active_devices else []
    glasses = [GLASSES] if presence.commuting else []
    laptop = [LAPTOP] if "macbook" in presence.active_devices else []
    if urgency == "immediate":
        banner = Target(channel=default_channel, format="banner_notification")
        first = [*watch, *glasses] if watch else [banner]
        preferences = [*first, banner, *glasses, *laptop]
    else:
        card = Target(channel=default_channel, format="prediction_card")
        preferences = [*glasses, *laptop, card, *watch]
        first = preferences[:1]
    by_channel: dict[str, Target] = {}
    for target in preferences:
        by_channel.setdefault(target.channel, target)
    return Route(tuple(first), tuple(by_channel.values())[len(first) :])
