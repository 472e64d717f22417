"""What the gateway asks the router, which alone knows the carriers. None of it is logged."""

from crosspoll_events.model import Model

KINDS_SUBJECT = "crosspoll.lookups.channel-kinds"
PAIRING_SUBJECT = "crosspoll.lookups.check-pairing"


class KindsWanted(Model):
    pass


class ChannelOption(Model):
    name: str
    help: str
    required: bool
    secret: bool


class ChannelKind(Model):
    kind: str
    summary: str
    options: tuple[ChannelOption, ...] = ()


class ChannelKinds(Model):
    kinds: tuple[ChannelKind, ...]


class PairingWanted(Model):
    kind: str
    options: dict[str, str]
    trusted: bool


class PairingChecked(Model):
    options: dict[str, str]
    """With what the carrier added, such as a topic or a secret."""
    default_name: str
    label: str
    link: str
    notes: tuple[str, ...]
