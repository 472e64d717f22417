"""The location files in a Takeout archive."""

import io
import re
import zipfile
from pathlib import PurePosixPath

from crosspoll_collector.history.formats import looks_like
from crosspoll_collector.history.limits import MAX_BYTES, MAX_MEMBERS
from crosspoll_common.errors import Problem

_SECTION = re.compile(
    rb'"(latitudeE7|locations|timelineObjects|semanticSegments|rawSignals|topCandidate|timelinePath)"'
)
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
    if len(members) > MAX_MEMBERS:
        raise Problem(f"This zip archive has over {MAX_MEMBERS:,} JSON files. {_UNZIP}")
    # Only deflate can be stopped at a size, and the size that an archive declares may be a lie.
    if any(member.compress_type > zipfile.ZIP_DEFLATED for member in members):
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
