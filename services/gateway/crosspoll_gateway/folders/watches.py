"""Starting and ending a watch, and what the person's own additions and removals mean for one."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from uuid import uuid4

import asyncpg

from crosspoll_common.database import exclusively
from crosspoll_common.errors import Problem
from crosspoll_common.folders import is_inside, path_in, printable, url_of
from crosspoll_events.envelope import Event
from crosspoll_events.folders import FileCleared, FileExcluded, FolderUnwatched, FolderWatched
from crosspoll_events.model import Model
from crosspoll_gateway import documents
from crosspoll_gateway.access import Caller
from crosspoll_gateway.inbox import tell

MOST_FOLDERS = 50


class Watch(Model):
    user_id: str
    id: str
    url: str
    inode: str
    local_only: bool
    problems: tuple[str, ...] | None
    excluded: int

    @property
    def path(self) -> str:
        return path_in(self.url)


async def watches_of(caller: Caller) -> list[Watch]:
    query = "SELECT * FROM gateway.watched_folders_v1 WHERE user_id = $1 ORDER BY url"
    rows = await caller.resources.postgres.fetch(query, caller.user)
    return [Watch.model_validate(dict(row)) for row in rows]


async def around(caller: Caller, url: str) -> list[Watch]:
    """The outermost first."""
    return [watch for watch in await watches_of(caller) if is_inside(url, watch.url)]


async def is_private(caller: Caller, url: str) -> bool:
    return any(watch.local_only for watch in (await around(caller, url))[-1:])


async def start(caller: Caller, url: str, *, local_only: bool | None) -> str:
    """Returns the watch's id. A folder that is watched already keeps it."""
    url, inode = await asyncio.to_thread(_identify, path_in(url))
    watches = {watch.url: watch for watch in await watches_of(caller)}
    if url not in watches and len(watches) >= MOST_FOLDERS:
        raise Problem(f"{MOST_FOLDERS} folders are watched, the limit. Add this one with --once.")
    if local_only is None:
        local_only = await is_private(caller, f"{url}/") or await documents.is_private(caller, url)
    watch_id = watches[url].id if url in watches else str(uuid4())
    await note(
        caller, FolderWatched(watch_id=watch_id, url=url, inode=inode, local_only=local_only)
    )
    return watch_id


async def end(caller: Caller, watch: Watch) -> None:
    async with holding(caller, watch):
        await note(caller, FolderUnwatched(watch_id=watch.id))


async def exclude(caller: Caller, document: asyncpg.Record) -> None:
    fingerprint = fingerprint_of(caller, document["digest"])
    for watch in await around(caller, document["url"]):
        async with holding(caller, watch) as current:
            if current:
                mark = FileExcluded(
                    watch_id=watch.id, document_id=document["id"], fingerprint=fingerprint
                )
                await note(caller, mark)


async def include(caller: Caller, document_id: str) -> None:
    query = "SELECT watch_id FROM gateway.left_out WHERE user_id = $1 AND document_id = $2"
    for (watch_id,) in await caller.resources.postgres.fetch(query, caller.user, document_id):
        await note(caller, FileCleared(watch_id=watch_id, document_id=document_id))


async def left_out(caller: Caller, watch: Watch) -> list[asyncpg.Record]:
    query = "SELECT * FROM gateway.left_out WHERE user_id = $1 AND watch_id = $2 ORDER BY url"
    return await caller.resources.postgres.fetch(query, caller.user, watch.id)


def fingerprint_of(caller: Caller, digest: str) -> str:
    return caller.resources.secrets.name(caller.user, "content", digest)


@asynccontextmanager
async def holding(caller: Caller, watch: Watch) -> AsyncIterator[Watch | None]:
    """The watch as it now is, if it is in force. No other process changes it meanwhile.

    Or a file that was being read would arrive just after the person had removed it.
    """
    query = """
        SELECT watch.* FROM gateway.watched_folders_v1 AS watch JOIN gateway.users USING (user_id)
        WHERE user_id = $1 AND watch.id = $2 AND disabled_at IS NULL
    """
    work = f"the reading of a file in that folder (watch {watch.id})"
    async with exclusively(caller.resources.postgres, work) as connection:
        row = await connection.fetchrow(query, caller.user, watch.id)
        yield Watch.model_validate(dict(row)) if row else None


async def note(caller: Caller, data: Event) -> None:
    await tell(caller.resources, "gateway", caller.user, data)


def _identify(path: str) -> tuple[str, str]:
    try:
        real = os.path.realpath(path, strict=True)
        with os.scandir(real):
            return url_of(real), str(os.stat(real).st_ino)  # noqa: PTH116
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "That is no path"
        raise Problem(
            f"The server cannot read {printable(path)}: {reason}. Check it, or use --once."
        ) from None
