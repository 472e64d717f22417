"""Looks at each watched folder in turn. A look that finds nothing new opens no file.

It polls, since notifications are lost on network disks, in containers and during a restart.
"""

import asyncio
import os
import time
from collections.abc import Collection
from contextlib import suppress

import structlog

from crosspoll_common.cancelling import raise_if_cancelled
from crosspoll_common.failures import describe
from crosspoll_common.folders import Stamp, Survey, is_inside, survey
from crosspoll_common.resources import Resources
from crosspoll_events.envelope import Event
from crosspoll_events.knowledge import DocumentIndexed, DocumentRemoved
from crosspoll_events.subjects import event_filter, partition_of
from crosspoll_gateway import documents
from crosspoll_gateway.access import Caller
from crosspoll_gateway.folders.absences import Absences
from crosspoll_gateway.folders.projection import CONSUMES
from crosspoll_gateway.folders.syncing import Overtaken, Round
from crosspoll_gateway.folders.watches import Watch
from crosspoll_gateway.inbox import taken_in

logger = structlog.get_logger()

TICK_SECONDS = 5
PAUSE_SECONDS = 17
SETTLE_SECONDS = 3.0
"""For so long a file must stay as it is, or stay away, before the store follows."""
SHARE_OF_A_CORE = 0.01
"""A huge folder is looked at more seldom, so as to take no more than this."""
CHANGES_AT_ONCE = 2
"""Each holds a connection to Postgres."""


class Watcher:
    """Of one folder. After a restart it compares each file with the store again."""

    def __init__(self, resources: Resources, watch: Watch, turns: asyncio.Semaphore) -> None:
        self._caller, self._turns = Caller(watch.user_id, True, resources), turns
        self._inodes = {watch.path: int(watch.inode)}
        self._done: dict[str, Stamp] = {}
        self._in_step: tuple[Watch, Survey] | None = None
        self._cost = 0.0

    @property
    def pause(self) -> float:
        return max(PAUSE_SECONDS, self._cost / SHARE_OF_A_CORE)

    async def look(self, watch: Watch, inner: Collection[str] = ()) -> None:
        first = await asyncio.to_thread(self._survey, watch.path, inner)
        if (watch, first) == self._in_step:
            return
        self._in_step = None
        await asyncio.sleep(SETTLE_SECONDS)
        if not await _views_are_current(self._caller):
            return
        second = await asyncio.to_thread(self._survey, watch.path, inner)
        absences = Absences(second, self._inodes)
        self._inodes |= absences.occupied
        with suppress(Overtaken):
            await Round(self._caller, watch, self._done, self._turns).run(
                first.files, absences, inner
            )
            if first.files == second.files == self._done:
                self._in_step = watch, second

    def _survey(self, root: str, inner: Collection[str]) -> Survey:
        if os.path.realpath(root) != root:
            return Survey(closed={root: "A link has taken its place"})
        started = time.thread_time()
        found = survey(root, inner)
        self._cost = time.thread_time() - started
        return found


async def watch_for_ever(resources: Resources) -> None:
    turns = asyncio.Semaphore(CHANGES_AT_ONCE)
    watchers: dict[str, Watcher] = {}
    busy: dict[str, asyncio.Task[None]] = {}
    async with asyncio.TaskGroup() as group:
        while resources.config.local_files:
            await asyncio.sleep(TICK_SECONDS)
            try:
                ours = await watches_in_charge(resources)
            except Exception as error:  # A server is down.
                logger.info("watching put off", why=describe(error))
                ours = []
            watchers = {w.id: watchers.get(w.id) or Watcher(resources, w, turns) for w in ours}
            busy = {watch_id: task for watch_id, task in busy.items() if not task.done()}
            for watch_id in busy.keys() - watchers.keys():
                busy[watch_id].cancel()
            for watch in ours:
                if watch.id not in busy:
                    look = _look_and_rest(watchers[watch.id], watch, inner_to(watch, ours))
                    busy[watch.id] = group.create_task(look)
            raise_if_cancelled()


async def watches_in_charge(resources: Resources) -> list[Watch]:
    """Those of operators who are enabled, and whose partition this replica holds."""
    rows = await resources.postgres.fetch(
        """
        SELECT watch.*, ARRAY(SELECT partition FROM gateway.progress_v1 WHERE owner = $1) AS ours
        FROM gateway.watched_folders_v1 AS watch JOIN gateway.users USING (user_id)
        WHERE operator AND disabled_at IS NULL
        """,
        resources.config.instance,
    )
    return [Watch.model_validate(dict(r)) for r in rows if partition_of(r["user_id"]) in r["ours"]]


def inner_to(watch: Watch, watches: list[Watch]) -> set[str]:
    """A file belongs to the innermost watch around it."""
    theirs = (each for each in watches if each.user_id == watch.user_id and each.id != watch.id)
    return {each.path for each in theirs if is_inside(each.url, watch.url)}


async def _look_and_rest(watcher: Watcher, watch: Watch, inner: Collection[str]) -> None:
    try:
        await watcher.look(watch, inner)
    except Exception as error:  # A server is down. The next look starts from what was done.
        logger.info("watching put off", why=describe(error))
    await asyncio.sleep(watcher.pause)


async def _views_are_current(caller: Caller) -> bool:
    """During a rebuild, a document that is held, or was excluded, would pass for a new file."""
    return (
        await documents.is_running(caller)
        and await _shows(caller, "gateway", CONSUMES)
        and await _shows(caller, "knowledge", (DocumentIndexed, DocumentRemoved))
    )


async def _shows(caller: Caller, service: str, kinds: Collection[type[Event]]) -> bool:
    resources, user = caller.resources, caller.user
    lasts = [await resources.log.last(event_filter(user=user, type_name=k.name)) for k in kinds]
    latest = max((last.sequence for last in lasts if last), default=0)
    return await taken_in(resources, service, user, latest)
