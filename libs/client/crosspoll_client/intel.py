"""Hooks for plugins, and the preferences learned from them."""

from crosspoll_client.transport import Transport


class IntelApi(Transport):
    pass
