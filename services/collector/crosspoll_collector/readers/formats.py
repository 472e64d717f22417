"""Tells what a file is, so that the wrong one is refused by name."""

import csv
import io
import re
import zipfile
from pathlib import PurePosixPath

from crosspoll_collector.readers.reading import MAX_BYTES, too_large
from crosspoll_common.errors import Problem

_REMEDY = "Use an iCalendar (.ics) export or feed, or a todo.txt file."
_CALENDAR_SUFFIXES = {".ics", ".ical", ".icalendar", ".ifb", ".vcs"}
_MAX_MEMBERS = 500

_SIGNATURES = {
    b"%PDF": "a PDF document",
    b"\x1f\x8b": "a gzip archive, which has to be unpacked first",
    b"!BDN": "an Outlook data file (.pst)",
    b"\xd0\xcf\x11\xe0": "an Office document or Outlook message",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"SQLite format": "a database",
    b"{\\rtf": "a rich text document",
}
_CALENDAR = re.compile(rb"^[ \t]*BEGIN[ \t]*:[ \t]*V(CALENDAR|EVENT|TODO)\b", re.I | re.M)
_HTML = re.compile(r"<(!doctype html|html|head|body|meta|script|form|div|title|h1|p)\b", re.I)
_OPENINGS = (
    (re.compile(r"<[?!a-z]", re.I), "XML"),
    (re.compile(r"""\{\s*["}]|\[\s*+([{"]|[\d\s,.\[\]]*\]$)"""), "JSON"),
    (re.compile(r"BEGIN:VCARD", re.I), "a list of contacts (vCard)"),
    (re.compile(r"(?ms).*^(DTSTART[;:]|END:VCALENDAR)"), "a piece of a calendar"),
)
_TASK_SYNTAX = re.compile(r"^(\([A-Z]\) |x \d{4}-)|(^| )([+@][^\W\d]|(?i:due):\d)", re.M)


def unpack(content: bytes) -> list[bytes]:
    """The calendars in a zip archive, as Google exports them; any other file as it is."""
    if not content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return [content]
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return _calendars_in(archive)
    except Problem:
        raise
    except Exception as error:  # zipfile lets every decompressor's own errors through.
        raise Problem(
            "This zip archive is damaged or locked. Unzip it, and add the .ics files inside."
        ) from error


def _calendars_in(archive: zipfile.ZipFile) -> list[bytes]:
    members = [
        member
        for member in archive.infolist()
        if _suffix(member.filename) in _CALENDAR_SUFFIXES and "__MACOSX" not in member.filename
    ]
    if not members:
        raise _looks_like("a zip archive or Office document with no calendar in it")
    if sum(member.file_size for member in members) > MAX_BYTES:
        raise too_large()
    if len(members) > _MAX_MEMBERS:
        raise Problem(f"This zip archive has over {_MAX_MEMBERS} calendars. Add fewer at a time.")
    # Only deflate can be stopped at a size, and the size that an archive declares may be a lie.
    if any(member.compress_type > zipfile.ZIP_DEFLATED for member in members):
        raise Problem("This zip archive cannot be read as it is. Unzip it, and add its .ics files.")
    return [archive.open(member).read(member.file_size) for member in members]


def is_calendar(content: bytes) -> bool:
    head = content.lstrip()[:8192]
    # A server may print a warning ahead of its feed; a page that quotes one goes on after it.
    quoted = head.startswith((b"<", b"{", b"[")) and b"END:VCALENDAR" not in content.rstrip()[-13:]
    return not quoted and bool(_CALENDAR.search(head))


def require_task_list(content: bytes, filename: str) -> None:
    """Any line of text is a valid task, so rule out all that a wrong file or a server might be."""
    head = content.lstrip()[:8192].decode(errors="replace")
    suffix = _suffix(filename)
    named_as_list = suffix in {".txt", ".todo"} or (not suffix and "todo" in filename.lower())
    for signature, what in _SIGNATURES.items():
        if content.startswith(signature):
            raise _looks_like(what)
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", head)) * 50 > len(head):
        raise _looks_like("binary data")
    if head.startswith("<") and _HTML.search(head):
        raise Problem(
            "This looks like a web page (HTML), perhaps a sign-in page, not a calendar. "
            "Use the calendar's secret or published iCal address, or export it as an .ics file."
        )
    for opening, what in _OPENINGS:
        if opening.match(head):
            raise _looks_like(what)
    if suffix in {".csv", ".tsv"} or _is_table(head):
        raise _looks_like(
            "a table (CSV)", f"{_REMEDY} A log of what you did is for `crosspoll import`."
        )
    if re.fullmatch(r"(https?|webcals?)://\S+\s*", head) and "todo" not in filename.lower():
        raise _looks_like("a link, which has to be added as a URL")
    if named_as_list:
        return
    if not head:
        raise Problem("The file is empty. Export or download the calendar again.")
    if suffix in _CALENDAR_SUFFIXES:
        raise _looks_like("plain text with no BEGIN:VCALENDAR line")
    if not _TASK_SYNTAX.search(head):
        raise _looks_like("plain text (name it todo.txt if it is a task list)")


def _is_table(head: str) -> bool:
    """A header of three or more short names, and rows that are as wide."""
    lines = head.split("\n")[:5]
    if _TASK_SYNTAX.search(lines[0]):
        return False
    for delimiter in ",;\t":
        rows = [row for row in csv.reader(lines, delimiter=delimiter) if row]
        if len(rows) > 1 and len(rows[0]) > 2 and len({len(row) for row in rows}) == 1:
            return all(len(name) < 30 and not name.startswith(" ") for name in rows[0])
    return False


def _suffix(filename: str) -> str:
    return PurePosixPath(filename).suffix.lower()


def _looks_like(what: str, remedy: str = _REMEDY) -> Problem:
    return Problem(f"This is not a calendar or a task list: it looks like {what}. {remedy}")
