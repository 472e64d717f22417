"""A document as text: its title, its date, and its passages under their headings."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from dateutil.parser import parse

from crosspoll_common.encoding import decode, narrow
from crosspoll_common.errors import Problem
from crosspoll_common.prose import is_heading, passages, sentences
from crosspoll_events.knowledge import DocumentPassage

MOST_CHARACTERS = 2_000_000
LONGEST_TITLE = 200
LONGEST_PASSAGE = 4_000

# Postgres refuses a zero, JSON a lone surrogate; the rest drive terminals or reorder text.
_UNSAFE = re.compile(
    r"\x1b\[[0-9;]{0,40}[mK]"
    "|[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\xad]"
)
_SPACES = str.maketrans({"\xa0": " ", "\x0b": "\n", "\x0c": "\n"})
_FRONT_MATTER = re.compile(r"\s{0,20}(---|\+\+\+) *\n(\w.{0,10000}?)\n\1 *(?:\n|$)", re.DOTALL)
_FIELD = re.compile(r"^(\w+) ?[:=](.*)", re.MULTILINE)
_TITLE = re.compile(r"\s*(?:# (.+)|(.+)\n=+ *\n)")
_DATE_FIELDS = ("date", "published", "published_at", "pubdate", "created")


@dataclass(frozen=True)
class Text:
    body: str
    title: str = ""
    published_at: datetime | None = None
    warnings: tuple[str, ...] = ()


def from_plain(content: bytes) -> Text:
    """Markdown or plain text, however it was saved."""
    if b"\0" in (content := narrow(content).rstrip(b"\0")):
        raise Problem("It is not text. Save it as Markdown, plain text, HTML or PDF.")
    body, fields = decode(content), {}
    if (front := _FRONT_MATTER.match(body)) and (pairs := _FIELD.findall(front[2])):
        fields = {name.lower(): value.strip().strip("\"'") for name, value in pairs}
        body = body[front.end() :]
    heading = _TITLE.match(body[:1_000])
    dates = (_date(fields[name]) for name in _DATE_FIELDS if name in fields)
    return Text(
        body,
        title=fields.get("title") or ((heading[1] or heading[2]) if heading else ""),
        published_at=next(filter(None, dates), None),
    )


def cut(body: str) -> list[DocumentPassage]:
    check_length(len(body))
    if not (found := list(_under_headings(_UNSAFE.sub("", body).translate(_SPACES)))):
        raise Problem("There is no text in it.")
    return found


def check_length(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise Problem(f"It has over {MOST_CHARACTERS:,} characters. Add it in parts.")


def one_line(text: str) -> str:
    return " ".join(_UNSAFE.sub("", text).split())[:LONGEST_TITLE]


def _under_headings(body: str) -> Iterator[DocumentPassage]:
    headings: dict[int, str] = {}
    for passage in passages(body):
        for sentence in sentences(passage):
            if not is_heading(sentence):
                break
            level = len(sentence) - len(sentence.lstrip("#"))
            headings = {above: text for above, text in headings.items() if above < level}
            headings[level] = sentence.strip("# ")
        heading = one_line(" / ".join(headings.values()))
        # Few words can still be many characters, with rules or blank lines between them.
        for start in range(0, len(passage), LONGEST_PASSAGE):
            if text := passage[start : start + LONGEST_PASSAGE].strip():
                yield DocumentPassage(text=text, heading=heading)


def _date(text: str) -> datetime | None:
    """None unless it names a whole day. The parser would fill in what is missing."""
    with suppress(ValueError, OverflowError):
        found, again = (
            parse(text[:40], default=datetime(2000 + n, n, n, tzinfo=UTC)) for n in (1, 3)
        )
        return found.astimezone(UTC) if found == again else None
    return None
