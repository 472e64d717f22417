"""Devices and their credentials."""

from crosspoll_client.transport import Transport


class DevicesApi(Transport):
    pass
