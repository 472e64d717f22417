"""Where a card goes."""

from collections.abc import Mapping
from typing import NamedTuple

from crosspoll_events.cards import Target
from crosspoll_events.channels import Carries
from crosspoll_events.frames import PresenceChanged
from crosspoll_events.predictions import Urgency

BANNER, CARD = "banner_notification", "prediction_card"
WATCH = Target(channel="watch", format="haptic_notification")
PHONE = Target(channel="phone", format=BANNER)
GLASSES = Target(channel="visionclaw", format="voice_brief")
LAPTOP = Target(channel="macos", format="notification_center")
_OWN_FORMAT = {target.channel: target for target in (WATCH, PHONE, GLASSES, LAPTOP)}


class Route(NamedTuple):
    targets: tuple[Target, ...]
    fallbacks: tuple[Target, ...]


def route(
    urgency: Urgency,
    presence: PresenceChanged,
    default_channel: str,
    paired: Mapping[str, Carries] = {},
) -> Route:
    """A paired channel always counts as active."""
    routed = [channel for channel, carries in paired.items() if carries == "routed"]
    active = {*presence.active_devices, *routed}
    watch = [WATCH] if WATCH.channel in active else []
    phone = [PHONE] if PHONE.channel in active else []
    glasses = [GLASSES] if presence.commuting else []
    laptop = [LAPTOP] if active & {"macbook", LAPTOP.channel} else []
    if urgency == "immediate":
        banner = Target(channel=default_channel, format=BANNER)
        first = [*watch, *glasses] if watch else [*phone, *glasses] if phone else [banner]
        preferences = [*first, *phone, banner, *glasses, *laptop]
    else:
        preferences = [
            *glasses,
            *laptop,
            Target(channel=default_channel, format=CARD),
            *phone,
            *watch,
        ]
        first = preferences[:1]
    first += (target_on(channel) for channel, carries in paired.items() if carries == "all")
    rest = (target_on(channel) for channel in routed if channel != GLASSES.channel)
    by_channel: dict[str, Target] = {}
    for target in (*first, *preferences, *rest):
        if paired.get(target.channel) != "none":
            by_channel.setdefault(target.channel, target)
    targets = tuple(by_channel.values()) or (target_on("acc"),)
    at_once = len({target.channel for target in first} & by_channel.keys()) or 1
    return Route(targets[:at_once], targets[at_once:])


def target_on(channel: str) -> Target:
    return _OWN_FORMAT.get(channel) or Target(channel=channel, format=CARD)
