"""Runs pushes."""

from crosspoll_common.resources import Resources
from crosspoll_common.web import Web
from crosspoll_events.channels import PushEnded
from crosspoll_router.pushes import Push


class Pusher:
    def __init__(self, resources: Resources, web: Web) -> None:
        self._resources, self._web = resources, web

    async def push(self, user: str, push: Push) -> PushEnded:
        """It never raises, and takes at most 20 seconds."""
        raise NotImplementedError

    async def attend(self) -> None:
        """For as long as the process runs: look-ups, and answers that come through a relay."""
