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

from crosspoll_cli.output import progress_bar
from crosspoll_client import Client, ClientError, Unreachable
from crosspoll_client.knowledge import AddedDocument
from crosspoll_client.models import MAX_UPLOAD_BYTES
from crosspoll_collector.fetch import read_file
from crosspoll_common.errors import Problem
from crosspoll_events.model import Model

READABLE = {".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".org", ".html", ".htm", ".pdf"}
NOT_THE_PERSONS = {"node_modules", "__pycache__", "site-packages"}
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


@dataclass(frozen=True)
class _Item:
    location: Path | str
    folder: Path | None = None


def path_of(location: str) -> Path:
    if location.startswith("file://"):
        location = unquote(urlsplit(location).path)
    return Path(os.path.realpath(os.path.expanduser(location)))  # noqa: PTH111 (it never raises)


class Adding:
    def __init__(self, client: Client, date: datetime | None, local_only: bool | None) -> None:
        self._client, self._date, self._local_only = client, date, local_only
        self._report = Report(documents=[], failed=[], skipped=[])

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
        return self._report

    def _items(self, location: str) -> Iterator[_Item]:
        if not (location := location.strip().strip("<>")):
            raise Problem("Name a file, a folder or a URL.")
        if re.match(r"(?!file:)[a-z]+://", location, re.IGNORECASE):
            yield _Item(location)
        elif os.path.isdir(path := path_of(location)):  # noqa: PTH112 (it never raises)
            yield from (_Item(file, path) for file in self._files_in(path))
        else:
            yield _Item(path)

    def _files_in(self, folder: Path) -> Iterator[Path]:
        def note(error: OSError) -> None:
            problem = f"{error.strerror}."
            self._report.failed.append(
                Failure(location=error.filename, problem=problem, named=False)
            )

        for parent, folders, names in os.walk(folder, onerror=note):
            folders[:] = sorted(f for f in folders if f[0] != "." and f not in NOT_THE_PERSONS)
            for path in (Path(parent, name) for name in sorted(names) if name[0] != "."):
                if path.suffix.lower() in READABLE:
                    yield path
                else:
                    self._report.skipped.append(_printable(str(path)))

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
                        location=_printable(str(item.location)),
                        problem=_printable(str(error)),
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


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)
