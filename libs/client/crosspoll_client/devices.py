"""Devices and their credentials."""

import time
from contextlib import suppress

from pydantic import AwareDatetime, Field

from crosspoll_client.fields import Name, Request
from crosspoll_client.transport import Transport, Unreachable, segment
from crosspoll_events.model import Model

RECONNECT_SECONDS = 1


class NewDevice(Request):
    name: Name
    channel: Name | None = None
    """The one channel that it hears, and is active on. If left out, it hears them all."""


class KnownDevice(Model):
    name: str
    channel: str | None
    added_at: AwareDatetime
    expires_at: AwareDatetime | None = None


class DeviceCredentials(Model):
    """All that a device needs to connect. It is shown this once."""

    name: str
    channel: str | None
    gateway_url: str
    token: str = Field(repr=False)
    subject: str
    nats_url: str | None = None
    websocket_url: str | None = None
    stream: str | None = None
    consumer: str | None = Field(default=None, repr=False)
    inbox_prefix: str | None = Field(default=None, repr=False)
    """As secret as the token: whoever knows it can send the device a false card."""
    notice: str | None = None
    """Why the device has HTTP alone, if it does."""
    expires_at: AwareDatetime | None = None
    """Only if it was added by way of a token that expires."""


class DevicesApi(Transport):
    def devices(self) -> list[KnownDevice]:
        return [KnownDevice.model_validate(device) for device in self.call("GET", "/devices")]

    def this_device(self) -> KnownDevice:
        """The one whose token this is."""
        return KnownDevice.model_validate(self.call("GET", "/device", timeout=10))

    def add_device(self, name: str, *, channel: str | None = None) -> DeviceCredentials:
        """Adding a name again gives a new token, and revokes the last."""
        new = {"name": name, "channel": channel}
        return DeviceCredentials.model_validate(self.call("POST", "/devices", json=new))

    def revoke_device(self, name: str) -> None:
        self.call("DELETE", f"/devices/{segment(name)}")

    def stay_active(self, *, device: str, channel: str) -> None:
        """Count as active on a channel, and acknowledge nothing, until the token is refused."""
        where = {"device": device, "channel": channel}
        while not self._http.is_closed:
            with suppress(Unreachable):
                for _ in self.stream("GET", "/deliveries", params=where):
                    pass
            time.sleep(RECONNECT_SECONDS)
