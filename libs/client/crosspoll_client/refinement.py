"""Preference data, and the twin's training."""

from crosspoll_client.transport import Transport


class RefinementApi(Transport):
    pass
