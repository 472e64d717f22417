"""Push channels."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import AwareDatetime, Field

from crosspoll_client.fields import Name, Request
from crosspoll_client.transport import Transport, segment
from crosspoll_events.channels import Carries
from crosspoll_events.model import Model
from crosspoll_events.pairing import ChannelKind


class NewChannel(Request):
    kind: Name
    options: dict[Name, Annotated[str, Field(max_length=4_000)]] = Field(default_factory=dict)
    """The carrier's. They are encrypted before they are logged."""
    name: Name | None = None
    """It replaces a channel of that name. If left out, the kind's; but `phone` for ntfy."""
    carries: Carries = "routed"
    """`all`: a copy of every card. `none`: it is only there for actions to call."""


class Channel(Model):
    channel: str
    kind: str
    label: str
    carries: Carries
    taken_at: AwareDatetime | None = None
    """When its service last took a push."""
    problem: str | None = None
    """Why its service did not take the last."""
    gone: bool = False
    """Nothing is sent to it until it is paired again."""


class PairedChannel(Model):
    """The link and the notes may hold secrets, and are given this once."""

    channel: Channel
    link: str
    """What a phone subscribes with, if anything."""
    notes: tuple[str, ...]


class ChannelsApi(Transport):
    def channels(self) -> list[Channel]:
        return [Channel.model_validate(channel) for channel in self.call("GET", "/channels")]

    def channel_kinds(self) -> list[ChannelKind]:
        return [ChannelKind.model_validate(kind) for kind in self.call("GET", "/channel-kinds")]

    def add_channel(
        self,
        kind: str,
        options: Mapping[str, str] | None = None,
        *,
        name: str | None = None,
        carries: str = "routed",
    ) -> PairedChannel:
        new = {"kind": kind, "options": dict(options or {}), "name": name, "carries": carries}
        return PairedChannel.model_validate(self.call("POST", "/channels", json=new))

    def remove_channel(self, name: str) -> None:
        self.call("DELETE", f"/channels/{segment(name)}")
