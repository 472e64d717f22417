"""Erasing a person."""

from crosspoll_common.resources import Resources


async def sweep_for_ever(resources: Resources) -> None:
    pass
