"""Push channels."""

from crosspoll_client.transport import Transport


class ChannelsApi(Transport):
    pass
