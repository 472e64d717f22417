"""Cuts a file into its components, and parses a property only when it is asked for.

`icalendar.Calendar.from_ical` would parse years of history to show one week, and it registers
each VTIMEZONE for the whole process, where one person's definition would shift another's meetings.
"""

import quopri
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from icalendar.parser import rfc_6868_unescape, unescape_backslash

from crosspoll_collector.readers.encoding import decode
from crosspoll_common.errors import Problem

_MAX_LINES = 1_500_000
_MAX_BLOCKS = 150_000
_MAX_DEPTH = 10
_MAX_HEAD = 2_000
_MAX_LINE = 100_000

_FOLD = re.compile(rb"\n(?<!\n\n)\n*[ \t]")
_NAME = re.compile(r"[ \t]*([A-Za-z0-9-]+)[ \t]*[;:]")
_HEAD = re.compile(r'(?:[^":]|"[^"]*")*:')
# Without its quotes, a Windows display name hides the colon that ends the parameters.
_UNQUOTED_ZONE = re.compile(
    r'(?<=;TZID=)(\(?(?:UTC|GMT) ?[+-]\d\d?:\d\d(?!\d{6})[^:"]*?)(?=:|;VALUE)'
)
_PARAMETER = re.compile(r';\s*([\w-]+)\s*=((?:"[^"]*"|\\.|[^;])*)')
_TOP_LEVEL = {"VEVENT", "VTODO", "VJOURNAL", "VFREEBUSY", "VTIMEZONE"}


class Property(NamedTuple):
    value: str
    params: Mapping[str, str]

    @property
    def text(self) -> str:
        value = self.value
        if self.params.get("ENCODING", "").upper() == "QUOTED-PRINTABLE":
            value = decode(quopri.decodestring(value.encode()))
        return str(unescape_backslash(value)) if "\\" in value else value


@dataclass(eq=False, slots=True)
class Block:
    """A component: all between a BEGIN and its END."""

    name: str
    lines: dict[str, list[str]] = field(default_factory=dict)
    children: list["Block"] = field(default_factory=list)

    def __contains__(self, name: str) -> bool:
        return name in self.lines

    def all(self, name: str) -> Iterator[Property]:
        """The properties of that name that have a value."""
        return filter(_has_value, map(_parse, self.lines.get(name, ())))

    def first(self, name: str) -> Property | None:
        lines = self.lines.get(name)
        return next(filter(_has_value, map(_parse, lines[:3])), None) if lines else None

    def text(self, name: str) -> str:
        found = self.first(name)
        return found.text if found else ""

    def keyword(self, name: str) -> str:
        found = self.first(name)
        return found.value[:100].upper() if found else ""

    def number(self, name: str) -> int:
        digits = self.keyword(name)
        return min(int(digits), 2**31 - 1) if digits.isdecimal() and len(digits) < 20 else 0

    def weight(self, *names: str) -> int:
        """Roughly the microseconds that it takes to make sense of these properties."""
        lines = [line for name in names for line in self.lines.get(name, ())]
        return sum(10 + len(line) // 20 + 2 * line.count(";") for line in lines)

    def fingerprint(self) -> list[str]:
        """Equal for two downloads of the same component."""
        return sorted(x for name, xs in self.lines.items() if name != "DTSTAMP" for x in xs)


def split(*files: bytes) -> list[Block]:
    """The VCALENDARs in files with LF line ends, which share the limits."""
    unfolded = [_FOLD.sub(b"", file) for file in files]
    if sum(file.count(b"\n") for file in unfolded) > _MAX_LINES:
        raise _too_many(f"{_MAX_LINES:,} lines")
    numbers = count(1)
    return [calendar for file in unfolded for calendar in _calendars_in(file, numbers)]


def _calendars_in(unfolded: bytes, numbers: Iterator[int]) -> list[Block]:
    outline = _Outline(numbers)
    for line in decode(unfolded).split("\n"):
        if match := _NAME.match(line):
            name = match[1].upper()
            if name == "BEGIN":
                outline.begin(line[match.end() :].strip().upper())
            elif name == "END":
                outline.end(line[match.end() :].strip().upper())
            else:
                outline.add(name, line)
    return outline.finish()


class _Outline:
    """Nests components, forgiving a forgotten BEGIN or END anywhere but at the end of the file."""

    def __init__(self, numbers: Iterator[int]) -> None:
        self._loose = Block("VCALENDAR")  # Takes the entries that no VCALENDAR wraps.
        self._calendars: list[Block] = []
        self._open = [self._loose]
        self._numbers = numbers

    def begin(self, name: str) -> None:
        if next(self._numbers) > _MAX_BLOCKS:
            raise _too_many(f"{_MAX_BLOCKS:,} components")
        if len(self._open) > _MAX_DEPTH:
            raise Problem("The calendar's components are nested too deeply. Export it again.")
        block = Block(name)
        if name == "VCALENDAR":
            self._require_closed()
            self._calendars.append(block)
        else:
            while name in _TOP_LEVEL and self._open[-1].name != "VCALENDAR":
                self._open.pop()
            self._open[-1].children.append(block)
        self._open.append(block)

    def add(self, name: str, line: str) -> None:
        # Only a list of dates is ever long and needed whole; the rest is attachments and prose.
        kept = line if name in {"EXDATE", "RDATE"} else line[:_MAX_LINE]
        self._open[-1].lines.setdefault(name, []).append(kept)

    def end(self, name: str) -> None:
        for depth in range(len(self._open) - 1, 0, -1):
            if name.startswith(self._open[depth].name):  # Padding may follow the last END.
                del self._open[depth:]
                return
        if name in {"VEVENT", "VTODO"}:
            # Its BEGIN is lost. An empty stand-in gets it reported like any other broken entry.
            self.begin(name)
            self._open.pop()

    def finish(self) -> list[Block]:
        self._require_closed()
        return [*self._calendars, self._loose]

    def _require_closed(self) -> None:
        if len(self._open) > 1:
            raise Problem(
                "The calendar is cut short (truncated): END:VCALENDAR is missing. "
                "Download or export it again."
            )


def _too_many(limit: str) -> Problem:
    return Problem(f"The calendar has more than {limit}. Export a shorter range of dates.")


def _has_value(found: Property) -> bool:
    return bool(found.value)


def _parse(line: str) -> Property:
    """Forgiving: one stray character must not cost a date its zone, or a guest their answer."""
    head, _, value = line.partition(":")
    if ";" not in head:
        return Property(value.strip(), {})
    if "TZID=(" in head or "TZID=UTC" in head or "TZID=GMT" in head:
        line = _UNQUOTED_ZONE.sub(r'"\1"', line[:_MAX_HEAD], count=1) + line[_MAX_HEAD:]
    if '"' in line and (match := _HEAD.match(line, endpos=_MAX_HEAD)):
        head, value = line[: match.end() - 1], line[match.end() :]
    pairs = _PARAMETER.findall(head[:_MAX_HEAD])
    return Property(value.strip(), {key.upper(): _unquoted(text) for key, text in pairs})


def _unquoted(text: str) -> str:
    text = text.replace('"', "").strip()
    return rfc_6868_unescape(str(unescape_backslash(text))) if "\\" in text or "^" in text else text
