"""The JSON of a Google export: out of its zip, and an entry at a time."""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath

from crosspoll_collector.history.formats import looks_like
from crosspoll_collector.history.limits import MAX_BYTES, MAX_MEMBERS
from crosspoll_common.errors import Problem

_SECTION = re.compile(
    rb'"(locations|timelineObjects|semanticSegments|rawSignals|topCandidate|timelinePath)"'
)
_SPACE = re.compile(r"[ \t\r\n]*")
_UNZIP = "Unzip it, and import the Timeline's .json files one by one."


def unpack(content: bytes) -> tuple[dict[str, bytes], list[str]]:
    """The location files of an archive by name, and the names of those that did not fit."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return _location_files(archive)
    except Problem:
        raise
    except Exception as error:  # zipfile lets every decompressor's own errors through.
        raise Problem(f"This zip archive is damaged or locked. {_UNZIP}") from error


def _location_files(archive: zipfile.ZipFile) -> tuple[dict[str, bytes], list[str]]:
    members = [
        member
        for member in archive.infolist()
        if PurePosixPath(member.filename).suffix.lower() == ".json"
        and "__MACOSX" not in member.filename
    ]
    # Only deflate can be stopped at a size, and the size that an archive declares may be a lie.
    if len(members) > MAX_MEMBERS or any(m.compress_type > zipfile.ZIP_DEFLATED for m in members):
        raise Problem(f"This zip archive cannot be read as it is. {_UNZIP}")
    files: dict[str, bytes] = {}
    left_out: list[str] = []
    room = MAX_BYTES
    # Takeout translates its file names, so only the content tells. The small files hold the visits.
    for member in sorted(members, key=lambda member: (member.file_size, member.filename)):
        if not _SECTION.search(archive.open(member).read(4096)):
            continue
        room -= member.file_size
        if room < 0:
            left_out.append(member.filename)
        else:
            files[member.filename] = archive.open(member).read(member.file_size)
    if not files and not left_out:
        raise looks_like(
            "a zip archive with no location history in it",
            "Unzip it if it holds a CSV file. Newer phones keep the Timeline out of Takeout: "
            "export it from the phone's own settings.",
        )
    return files, left_out


class Entries:
    """The items of a document's top-level lists, each with the name of its list.

    Parsed whole, an export would take several times its size in memory.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._decoder = json.JSONDecoder()

    def __iter__(self) -> Iterator[tuple[str, object]]:
        if self._takes("["):
            yield from (("", self._value()) for _ in self._until("]"))
        else:
            self._expect("{")
            for _ in self._until("}"):
                name = str(self._value())
                self._expect(":")
                if self._takes("["):
                    yield from ((name, self._value()) for _ in self._until("]"))
                else:
                    yield name, self._value()
        if self._skip_space() < len(self._text):
            raise json.JSONDecodeError("Extra data", self._text, self._at)

    @property
    def line(self) -> int:
        """Where the last item ends."""
        return self._text.count("\n", 0, self._at) + 1

    def _until(self, closer: str) -> Iterator[None]:
        while not self._takes(closer):
            yield
            if not self._takes(","):
                self._expect(closer)
                return

    def _value(self) -> object:
        value, self._at = self._decoder.raw_decode(self._text, self._skip_space())
        return value

    def _takes(self, mark: str) -> bool:
        found = self._text.startswith(mark, self._skip_space())
        self._at += found
        return found

    def _expect(self, mark: str) -> None:
        if not self._takes(mark):
            raise json.JSONDecodeError(f"Expecting {mark!r}", self._text, self._at)

    def _skip_space(self) -> int:
        if space := _SPACE.match(self._text, self._at):
            self._at = space.end()
        return self._at
