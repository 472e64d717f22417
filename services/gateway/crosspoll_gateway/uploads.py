"""An uploaded file is kept only while a source is read from it."""

from collections.abc import Iterable
from datetime import timedelta

from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_common.resources import Resources
from crosspoll_events.sources import UPLOADS

MAY_BE_UNREAD_FOR = timedelta(days=1)


async def uploads_in_use(resources: Resources, user: str, since: int = 0) -> set[str] | None:
    """None if that cannot be told: the collector has not got to `since`, or the key is wrong."""
    # In one statement, so that a collector which is being rebuilt cannot seem to need none.
    [(current, sealed)] = await resources.postgres.fetch(
        """
        SELECT (SELECT position >= $2 FROM collector.positions_v1 WHERE user_id = $1),
               ARRAY(SELECT sealed_location FROM collector.sources_v1
                     WHERE user_id = $1 AND via = 'upload')
        """,
        *(user, since),
    )
    try:
        return {resources.secrets.open(location, user) for location in sealed} if current else None
    except Problem:
        return None


async def discard_uploads(
    resources: Resources, user: str, digests: Iterable[str], since: int
) -> int:
    """Delete those that no source needs, once the collector has taken in the event at `since`."""
    in_use = await uploads_in_use(resources, user, since)
    unused = [] if in_use is None else [digest for digest in digests if digest not in in_use]
    for digest in unused:
        await resources.documents.delete(user, UPLOADS, digest)
    return len(unused)


async def sweep_uploads(resources: Resources, user: str, since: int) -> int:
    """Whatever a request that failed half-way left behind."""
    old = await resources.documents.older(user, UPLOADS, clock.now() - MAY_BE_UNREAD_FOR)
    return await discard_uploads(resources, user, old, since)
