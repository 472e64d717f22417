"""Tells what a file is from its first bytes, so that the wrong one is refused by name."""

import re

from crosspoll_collector.readers.encoding import decode, narrow
from crosspoll_collector.readers.formats import is_calendar
from crosspoll_common.errors import Problem

_HEAD = 64 * 1024
_SAVE_AS_CSV = "Save the sheet as CSV, and import that."
_USE_HISTORY = (
    "Import a CSV file with the columns time and action, Toggl's detailed export, "
    "or a Google Timeline export."
)
_SIGNATURES = {
    b"%PDF": ("a PDF document", "Export the report as CSV instead."),
    b"\x1f\x8b": ("a gzip archive", "Unpack it, and import the CSV or JSON file inside."),
    b"\xd0\xcf\x11\xe0": ("an Excel workbook (.xls) or other Office document", _SAVE_AS_CSV),
    b"\x89PNG": ("an image", _USE_HISTORY),
    b"\xff\xd8\xff": ("an image", _USE_HISTORY),
    b"SQLite format": ("a database", _USE_HISTORY),
    b"{\\rtf": ("a rich text document", "Save it as plain text, and import that."),
}
_SPREADSHEETS = {
    rb"xl/(workbook|worksheets/|_rels/)": "an Excel workbook (.xlsx)",
    rb"opendocument\.spreadsheet": "a LibreOffice spreadsheet (.ods)",
    rb"Index/Document\.iwa": "a Numbers spreadsheet",
}
_JSON = re.compile(r"""\s*(\{\s*["}]|\[\s*[\[{\]])""")


def head(content: bytes) -> str:
    return decode(narrow(content[:_HEAD]))


def is_zip(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_timeline(content: bytes) -> bool:
    """Whether it is packed as location history is: the other reader takes neither."""
    return is_zip(content) or bool(_JSON.match(head(content)))


def refuse_other_kinds(content: bytes) -> None:
    """Raises for what is plainly neither a table nor location history."""
    for signature, (what, remedy) in _SIGNATURES.items():
        if content.startswith(signature):
            raise looks_like(what, remedy)
    if is_zip(content):
        for member, what in _SPREADSHEETS.items():
            if re.search(member, content[:_HEAD] + content[-_HEAD:]):
                raise looks_like(what, _SAVE_AS_CSV)
        return
    text = head(content).strip()
    if not text:
        raise Problem("The file is empty. Export it again.")
    if is_calendar(text.encode()):
        raise looks_like("a calendar", "Add it with `crosspoll source add`.")
    if re.match(r"<[?!a-z]", text, re.I):
        raise looks_like("a web page or XML (such as GPX or KML)")
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", text)) * 50 > len(text):
        raise looks_like("binary data")


def looks_like(what: str, remedy: str = _USE_HISTORY) -> Problem:
    return Problem(f"This file cannot be imported: it looks like {what}. {remedy}")
