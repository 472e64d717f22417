"""Lets devices in to NATS."""

from crosspoll_common.resources import Resources


async def attend(resources: Resources) -> None:
    pass
