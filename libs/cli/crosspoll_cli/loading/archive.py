"""Reads an export or a backup, and refuses it whole if any line is wrong."""

import base64
import gzip
import io
import re
import zlib
from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

from pydantic import ValidationError
from pydantic_core import from_json, to_json

from crosspoll_common.backups import Document, Header, Trailer
from crosspoll_common.errors import Problem
from crosspoll_common.exports import Selection
from crosspoll_common.tombstone_file import Tombstone, parse_tombstone
from crosspoll_events.accounts import UserAdded, UserErased
from crosspoll_events.envelope import UnreadableEvent
from crosspoll_events.runtime import EventParked, ParkedEventRetried, ParkedEventSkipped
from crosspoll_events.subjects import NAME_PATTERN

LONGEST_LINE = 64 * 2**20
_ABOUT_A_SEQUENCE = (EventParked.name, ParkedEventRetried.name, ParkedEventSkipped.name)

Line = dict[str, Any]


@dataclass
class Archive:
    path: Path
    selection: Selection = field(default_factory=Selection)
    header: Header | None = None
    sequences: list[int] = field(default_factory=list)
    """Of the chosen events."""
    mentioned: set[int] = field(default_factory=set)
    """The sequences that those events refer to."""
    largest_event: int = 0
    users: set[str] = field(default_factory=set)
    accounts: dict[str, str] = field(default_factory=dict)
    """The id of each user's `user_added`."""
    tombstones: list[Tombstone] = field(default_factory=list)
    left_out: Set[str] = frozenset()

    def check(self) -> None:
        """Read it all once, so that nothing is changed for a file that turns out to be bad."""
        trailer, documents, last = None, 0, 0
        for number, item in self._items():
            match item:
                case Header():
                    self.header = item
                case Document():
                    documents += 1
                    self.users.add(item.document_of)
                case Trailer():
                    trailer = item
                case {"sequence": sequence} if sequence <= last:
                    raise self._bad(number, "its sequence is not above that of the line before")
                case {"sequence": last} if self.selection.has(item):
                    self._count(item)
                    self._note_standing(item)
        whole = Trailer(events=len(self.sequences), documents=documents)
        if self.header and trailer != whole:
            raise Problem(f"{self.path} is cut short or has lost lines. Use another backup.")
        if not self.sequences:
            raise Problem(f"{self.path} has no such events. `crosspoll events export` writes them.")

    def leave_out(self, erased: Set[str]) -> None:
        """Their events and documents, and every tombstone: those are loaded ahead of the rest."""
        self.left_out = erased & self.users
        if self.left_out or self.tombstones:
            self.sequences, self.mentioned = [], set()
            for event in self.events():
                self._count(event)

    def events(self) -> Iterator[Line]:
        for _, item in self._items():
            if isinstance(item, dict) and self.selection.has(item) and self._is_loaded(item):
                yield item

    def documents(self) -> Iterator[tuple[str, str, bytes]]:
        for _, item in self._items() if self.header else ():
            if isinstance(item, Document) and item.document_of not in self.left_out:
                yield item.document_of, item.kind, base64.b64decode(item.content)

    def _count(self, event: Line) -> None:
        self.sequences.append(event["sequence"])
        self.largest_event = max(self.largest_event, len(body_of(event)))
        self.mentioned.update(holder["sequence"] for holder in references(event))

    def _note_standing(self, event: Line) -> None:
        if event["type"] == UserErased.name:
            with suppress(UnreadableEvent):
                self.tombstones.append(parse_tombstone(body_of(event)))
            return
        self.users.add(event["user"])
        if event["type"] == UserAdded.name:
            self.accounts[event["user"]] = str(event.get("id", ""))

    def _is_loaded(self, event: Line) -> bool:
        return event["user"] not in self.left_out and event["type"] != UserErased.name

    def _items(self) -> Iterator[tuple[int, Header | Document | Trailer | Line]]:
        number = 0
        try:
            with self.path.open("rb") as file, _as_text(file) as text:
                for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE), ""), 1):
                    if line.strip():
                        yield number, _item(_parsed(line))
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise Problem(f"{self.path} is cut short or damaged. Use another copy.") from None
        except OSError as error:
            raise Problem(f"{self.path} cannot be read: {error.strerror}.") from None
        except UnicodeError:
            raise Problem(f"{self.path} is not text in UTF-8 or UTF-16.") from None
        except ValidationError as error:
            newer = error.errors()[0]["loc"] == ("crosspollBackup",)
            raise self._bad(
                number, "a newer release made it" if newer else "it is damaged"
            ) from None
        except ValueError as error:
            raise self._bad(number, str(error)) from None

    def _bad(self, line: int, why: str) -> Problem:
        return Problem(f"{self.path}, line {line}: {why}. Nothing was changed.")


def body_of(event: Line) -> bytes:
    return base64.b64decode(event["unreadable"]) if "unreadable" in event else to_json(event)


def references(event: Line) -> Iterator[dict[str, Any]]:
    """The parts of an event whose `sequence` is that of an earlier one."""
    for part in ("cause", "data") if event["type"] in _ABOUT_A_SEQUENCE else ("cause",):
        holder = event.get(part)
        if isinstance(holder, dict) and _is_sequence(holder.get("sequence")):
            yield holder


def _parsed(line: str) -> object:
    try:
        return from_json(line, allow_inf_nan=False)
    except ValueError:
        raise ValueError("it is not one whole JSON object") from None


def _item(line: object) -> Header | Document | Trailer | Line:
    match line:
        case {"crosspollBackup": _}:
            return Header.model_validate(line)
        case {"documentOf": _}:
            document = Document.model_validate(line)
            base64.b64decode(document.content, validate=True)
            return document
        case {"events": _, "documents": _}:
            return Trailer.model_validate(line)
        case {"sequence": sequence, "user": str(user), "type": str(kind)} if _is_sequence(sequence):
            assert isinstance(line, dict)
            if not all(re.fullmatch(NAME_PATTERN, name) for name in (user, kind)):
                raise ValueError("its user or its type is not a name")
            base64.b64decode(str(line.get("unreadable", "")), validate=True)
            return line
    raise ValueError("it is not an event with a sequence, a user and a type")


def _is_sequence(value: object) -> bool:
    return type(value) is int and value > 0


def _as_text(file: io.BufferedReader) -> IO[str]:
    """PowerShell's `>` writes UTF-16, and an editor may add a byte-order mark."""
    content = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
    wide = content.peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff")
    return io.TextIOWrapper(content, "utf-16" if wide else "utf-8-sig")
