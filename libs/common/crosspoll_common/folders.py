"""Which of a folder's files are documents, whether it is uploaded or watched.

Paths are plain strings: with `Path`, a survey would cost several times as much.
"""

import os
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote_from_bytes, unquote_to_bytes

READABLE = (".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".org", ".html", ".htm", ".pdf")
NOT_THE_PERSONS = {"node_modules", "__pycache__", "site-packages"}


class Stamp(NamedTuple):
    """It changes when the file is written, replaced, or given other permissions."""

    size: int
    modified_ns: int
    changed_ns: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    def __str__(self) -> str:
        return "/".join(map(str, self))


class Directory(NamedTuple):
    inode: int
    modified_ns: int


@dataclass
class Survey:
    files: dict[str, Stamp] = field(default_factory=dict)
    folders: dict[str, Directory] = field(default_factory=dict)
    closed: dict[str, str] = field(default_factory=dict)
    """Folders that could not be listed, each with the reason."""
    links: list[str] = field(default_factory=list)
    """None is followed: it would lead out of the folder, round in circles, or to a second copy."""
    others: list[str] = field(default_factory=list)
    """Files of other kinds."""


def survey(root: str, without: Container[str] = ()) -> Survey:
    """It opens no file, and does not enter the folders in `without`."""
    found, waiting = Survey(), [root]
    while waiting:
        folder = waiting.pop()
        try:
            status = os.stat(folder)  # noqa: PTH116
            with os.scandir(folder) as entries:
                inner = [entry.path for entry in entries if _sort_into(found, entry)]
        except OSError as error:
            found.closed[folder] = error.strerror or "It cannot be listed"
        else:
            found.folders[folder] = Directory(status.st_ino, status.st_mtime_ns)
            waiting += (path for path in inner if path not in without)
    return found


def counts(path: str, root: str) -> bool:
    """Whether a survey of `root` would take such a file for a document."""
    *folders, name = path.removeprefix(root).strip("/").split("/")
    is_document = not name.startswith(".") and name.lower().endswith(READABLE)
    return is_inside(path, root) and is_document and all(map(_is_entered, folders))


def is_inside(location: str, folder: str) -> bool:
    """Both are paths, or both are URLs."""
    return location.startswith(folder if folder.endswith("/") else f"{folder}/")


def url_of(path: str) -> str:
    return f"file://{quote_from_bytes(os.fsencode(path))}"


def path_in(url: str) -> str:
    return os.fsdecode(unquote_to_bytes(url.removeprefix("file://")))


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)


def _is_entered(name: str) -> bool:
    return not name.startswith(".") and name not in NOT_THE_PERSONS


def _sort_into(found: Survey, entry: os.DirEntry[str]) -> bool:
    """Returns whether it is a folder to enter."""
    if entry.name.startswith("."):
        return False
    if entry.is_dir(follow_symlinks=False):
        return _is_entered(entry.name)
    if entry.is_symlink():
        found.links.append(entry.path)
    elif entry.name.lower().endswith(READABLE) and entry.is_file():
        with suppress(FileNotFoundError):  # It has gone since it was listed.
            found.files[entry.path] = Stamp.of(entry.stat())
    else:
        found.others.append(entry.path)
    return False
