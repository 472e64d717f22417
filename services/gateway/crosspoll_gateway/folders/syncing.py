"""One round of bringing the store into step with a folder that has changed."""

import asyncio
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager

import asyncpg

from crosspoll_common.documents import digest_of
from crosspoll_common.errors import Problem
from crosspoll_common.folders import Stamp, counts, is_inside, path_in, printable, url_of
from crosspoll_common.tombstones import Erased
from crosspoll_events.envelope import Event
from crosspoll_events.folders import FileCleared, FileExcluded, FileFoundUnreadable, FolderChecked
from crosspoll_gateway import documents
from crosspoll_gateway.access import Caller
from crosspoll_gateway.folders import watches
from crosspoll_gateway.folders.absences import Absences
from crosspoll_gateway.folders.reading import DiskFault, read_settled
from crosspoll_gateway.folders.watches import Watch

MOST_PROBLEMS = 10


class Overtaken(Exception):
    """The person has changed or ended the watch, so what this round knows is out of date."""


class Round:
    def __init__(
        self, caller: Caller, watch: Watch, done: dict[str, Stamp], turns: asyncio.Semaphore
    ) -> None:
        """`done` has the stamp at which each file was last dealt with, and is kept up to date."""
        self._caller, self._watch, self._done, self._turns = caller, watch, done, turns
        self._held: dict[str, asyncpg.Record] = {}
        self._twins: dict[str, asyncpg.Record] = {}
        self._marks: dict[str, asyncpg.Record] = {}
        self._excluded: set[str] = set()

    async def run(
        self, earlier: Mapping[str, Stamp], absences: Absences, inner: Collection[str]
    ) -> None:
        """It acts only on what an `earlier` survey saw too. `inner` is for other watches."""
        files = absences.survey.files
        await self._load(inner)
        for path in self._done.keys() - files.keys():
            del self._done[path]
        # Additions come first, so that a renamed file can be found throughout.
        problems = absences.problems | await self._take_all(
            {path: stamp for path, stamp in files.items() if earlier.get(path) == stamp}
        )
        for path in self._held.keys() - files.keys() - earlier.keys():
            if doubt := absences.doubt(path, self._held[path]["held_since"]):
                problems.add(doubt)
            else:
                async with self._turn():
                    await documents.remove(self._caller, self._held[path])
        for document_id, mark in self._marks.items():
            if mark["url"] and path_in(mark["url"]) not in files:
                await self._note(FileCleared(watch_id=self._watch.id, document_id=document_id))
        if (told := tuple(sorted(problems)[:MOST_PROBLEMS])) != self._watch.problems:
            await self._note(FolderChecked(watch_id=self._watch.id, problems=told))

    async def _load(self, inner: Collection[str]) -> None:
        root = self._watch.path
        for row in await documents.inside(self._caller, self._watch.url):
            path = path_in(row["url"])
            if counts(path, root) and not any(is_inside(path, folder) for folder in inner):
                self._held[path] = row
            if row["local_only"] or row["digest"] not in self._twins:
                self._twins[row["digest"]] = row
        marks = await watches.left_out(self._caller, self._watch)
        self._marks = {mark["document_id"]: mark for mark in marks}
        self._excluded = {mark["fingerprint"] for mark in marks}

    async def _take_all(self, files: Mapping[str, Stamp]) -> set[str]:
        """Returns the problems that may pass. Their files are tried again."""
        problems = set()
        for path, stamp in sorted(files.items()):
            try:
                if self._done.get(path) != stamp and await self._take(path, stamp):
                    self._done[path] = stamp
            except documents.StoreFull as full:
                problems.add(str(full))
            except DiskFault as fault:
                problems.add(f"{printable(path)} cannot be read just now: {fault}.")
        return problems

    async def _take(self, path: str, stamp: Stamp) -> bool:
        """Returns False if it is still being written."""
        url = url_of(path)
        document_id = documents.id_of(self._caller, url)
        about = {"watch_id": self._watch.id, "document_id": document_id}
        mark = self._marks.get(document_id)
        if mark and (mark["fingerprint"] or mark["stamp"] == str(stamp)):
            return True
        try:
            if (content := await asyncio.to_thread(read_settled, path, stamp)) is None:
                return False
        except Problem as problem:
            await self._note(_unreadable(about, url, stamp, problem))
            return True
        digest = digest_of(content)
        held, fingerprint = self._held.get(path), watches.fingerprint_of(self._caller, digest)
        if not held and fingerprint in self._excluded and digest not in self._twins:
            await self._note(FileExcluded(**about, fingerprint=fingerprint))
        elif held and held["digest"] == digest:
            await self._clear(mark)
        elif problem_found := await self._add(url, content, None if held else digest):
            await self._note(_unreadable(about, url, stamp, problem_found))
        else:
            await self._clear(mark)
        return True

    async def _add(self, url: str, content: bytes, new_digest: str | None) -> Problem | None:
        """A renamed or copied file keeps its date, and stays local-only."""
        twin = self._twins.get(new_digest or "")
        async with self._turn():
            try:
                await documents.add(
                    self._caller,
                    url,
                    content,
                    published_at=twin["published_at"] if twin else None,
                    local_only=None,
                    folder=self._watch.url,
                    private_if_new=self._watch.local_only or bool(twin and twin["local_only"]),
                )
            except (documents.StoreFull, Erased):
                raise
            except Problem as problem:
                return problem
        return None

    async def _clear(self, mark: asyncpg.Record | None) -> None:
        if mark:
            await self._note(FileCleared(watch_id=self._watch.id, document_id=mark["document_id"]))

    async def _note(self, data: Event) -> None:
        async with self._turn():
            await watches.note(self._caller, data)
        if isinstance(data, FileExcluded):
            self._watch = self._watch.model_copy(update={"excluded": self._watch.excluded + 1})

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        async with self._turns, watches.holding(self._caller, self._watch) as current:
            if current != self._watch:
                raise Overtaken
            yield


def _unreadable(about: Mapping[str, str], url: str, stamp: Stamp, problem: Problem) -> Event:
    return FileFoundUnreadable(**about, url=url, stamp=str(stamp), problem=str(problem))
