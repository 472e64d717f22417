"""What cards may run."""

from crosspoll_client.transport import Transport


class ActionsApi(Transport):
    pass
