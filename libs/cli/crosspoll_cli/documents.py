"""Sends files, folders and pages to the knowledge store. One that fails does not stop the rest."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit

from crosspoll_cli.connection import is_remote
from crosspoll_cli.output import progress_bar
from crosspoll_client import Client, ClientError, Unreachable
from crosspoll_client.knowledge import AddedDocument
from crosspoll_client.models import MAX_UPLOAD_BYTES
from crosspoll_collector.fetch import read_file
from crosspoll_common.errors import Problem
from crosspoll_common.folders import printable, survey
from crosspoll_events.model import Model

AT_ONCE = 6
RATE_PAUSE_SECONDS = 5


class Failure(Model):
    location: str
    problem: str
    named: bool
    """It was asked for by name, and not merely found in a folder."""

    def __str__(self) -> str:
        return self.problem if self.location in self.problem else f"{self.location}: {self.problem}"


class Report(Model):
    documents: list[AddedDocument]
    failed: list[Failure]
    skipped: list[str]
    watched: list[str]
    uploaded_once: list[str]
    """Each folder is in one of these two."""


@dataclass(frozen=True)
class _Item:
    location: Path | str
    folder: Path | None = None


def path_of(location: str) -> Path:
    if location.startswith("file://"):
        location = unquote(urlsplit(location).path)
    return Path(os.path.realpath(os.path.expanduser(location)))  # noqa: PTH111 (it never raises)


class Adding:
    def __init__(
        self, client: Client, date: datetime | None, local_only: bool | None, *, once: bool
    ) -> None:
        self._client, self._date, self._local_only = client, date, local_only
        self._once = once
        self._folders: dict[Path, None] = {}
        self._report = Report(documents=[], failed=[], skipped=[], watched=[], uploaded_once=[])

    def add(self, locations: Sequence[str]) -> Report:
        items = {item.location: item for each in locations for item in self._items(each)}
        pool = ThreadPoolExecutor(AT_ONCE)
        try:
            with progress_bar() as bar:
                results = pool.map(self._try, items.values())
                for result in bar.track(results, len(items), description="Reading"):
                    if isinstance(result, Failure):
                        self._report.failed.append(result)
                    else:
                        self._report.documents.append(result)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        for folder in self._folders:
            watched = self._settle_watch(folder)
            kind = self._report.watched if watched else self._report.uploaded_once
            kind.append(printable(str(folder)))
        return self._report

    def _settle_watch(self, folder: Path) -> bool:
        """Returns whether it is watched from now on."""
        client = self._client
        if self._once:
            for watch in client.watched_folders():
                if watch.url == folder.as_uri():
                    client.unwatch_folder(watch.id)
        elif not is_remote() and client.me().may_add_paths:
            try:
                client.watch_folder(folder.as_uri(), local_only=self._local_only)
                return True
            except ClientError as error:
                self._fail(str(folder), f"It is not watched. {error}", named=True)
        return False

    def _fail(self, path: str, problem: str, *, named: bool = False) -> None:
        self._report.failed.append(Failure(location=printable(path), problem=problem, named=named))

    def _items(self, location: str) -> Iterator[_Item]:
        if not (location := location.strip().strip("<>")):
            raise Problem("Name a file, a folder or a URL.")
        if re.match(r"(?!file:)[a-z]+://", location, re.IGNORECASE):
            yield _Item(location)
        elif os.path.isdir(path := path_of(location)):  # noqa: PTH112 (it never raises)
            self._folders[path] = None
            yield from (_Item(file, path) for file in self._files_in(path))
        else:
            yield _Item(path)

    def _files_in(self, folder: Path) -> Iterator[Path]:
        found = survey(str(folder))
        for path, reason in sorted(found.closed.items()):
            self._fail(path, f"{reason}.")
        for path in sorted(found.links):
            self._fail(path, "A link in a folder is not followed. Add it by name.")
        self._report.skipped.extend(map(printable, sorted(found.others)))
        return map(Path, sorted(found.files))

    def _try(self, item: _Item) -> AddedDocument | Failure:
        while True:
            try:
                return self._send(item)
            except (ClientError, Problem) as error:
                status = getattr(error, "status", None)
                if status == 429:
                    time.sleep(RATE_PAUSE_SECONDS)
                elif isinstance(error, Unreachable) or status in (401, 403):
                    raise
                else:
                    return Failure(
                        location=printable(str(item.location)),
                        problem=printable(str(error)),
                        named=not item.folder,
                    )

    def _send(self, item: _Item) -> AddedDocument:
        date, local_only = self._date, self._local_only
        if isinstance(item.location, str):
            return self._client.add_page(item.location, published_at=date, local_only=local_only)
        with suppress(OSError):  # Reading it will say what is wrong.
            if item.location.stat().st_size > MAX_UPLOAD_BYTES:
                raise Problem(f"It is over {MAX_UPLOAD_BYTES >> 20} MB. Add it in parts.")
        return self._client.add_document(
            item.location.as_uri(),
            read_file(item.location, MAX_UPLOAD_BYTES),
            folder=item.folder.as_uri() if item.folder else None,
            published_at=date,
            local_only=local_only,
        )
