"""Notices a saved file within seconds, where the regular sync would take minutes."""

import asyncio
from contextlib import suppress
from pathlib import Path

from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_common.resources import Resources
from crosspoll_events.envelope import new_input
from crosspoll_events.sources import SyncRequested

LOOK_EVERY_SECONDS = 2
_WATCHED = """
    SELECT * FROM collector.watched_files_v1
    WHERE partition IN (SELECT number FROM collector.partitions WHERE owner = $1)
"""


async def watch_files(resources: Resources) -> None:
    saved_at: dict[tuple[str, str], float] = {}
    while True:
        await asyncio.sleep(LOOK_EVERY_SECONDS)
        with suppress(Exception):  # In an outage the regular sync still catches up.
            for row in await resources.postgres.fetch(_WATCHED, resources.config.instance):
                user, source_id = key = row["user_id"], row["id"]
                saved = _modified(resources, user, row["sealed_location"])
                changed = (
                    saved != saved_at[key]
                    if key in saved_at
                    else saved > row["checked_at"].timestamp() - LOOK_EVERY_SECONDS
                )
                if changed:
                    request = SyncRequested(source_id=source_id)
                    await resources.log.append(
                        new_input(request, user=user, time=clock.now(), source="collector")
                    )
                saved_at[key] = saved


def _modified(resources: Resources, user: str, sealed_location: str) -> float:
    try:
        return Path(resources.secrets.open(sealed_location, user)).stat().st_ctime
    except (OSError, Problem):
        return 0
