"""The records of a CSV file, found among whatever a spreadsheet or a person put around them."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from crosspoll_collector.history import formats
from crosspoll_collector.history.columns import Columns, diagnose, find_columns
from crosspoll_collector.history.limits import (
    MAX_LINE_LENGTH,
    MAX_LINES,
    MAX_LOG_BYTES,
    bad_line,
    too_large,
)
from crosspoll_collector.readers.encoding import decode, narrow
from crosspoll_collector.readers.text import quoted
from crosspoll_common.errors import Problem

_DELIMITERS = ",;\t|"
_TITLE_LINES = 50
_DECLARED = re.compile(r'"?sep=(.)', re.I)
_STAMP = re.compile(r"\d:\d\d|\d{5}")
_OPEN_QUOTE = 'a quotation mark (") is opened and not closed. Close it, or remove it.'


@dataclass(frozen=True)
class Table:
    columns: Columns
    delimiter: str
    header_line: int
    lines: list[str]

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """The line and the cells of each row below the header, less blank rows and comments."""
        body = (
            "\n" if self._is_comment(line) else line + "\n"
            for line in self.lines[self.header_line :]
        )
        reader = csv.reader(body, delimiter=self.delimiter, skipinitialspace=True)
        line = self.header_line + 1
        try:
            for record in reader:
                cells = [cell.strip() for cell in record]
                if any(cells) and not self.columns.is_repeated_by(cells):
                    self._check(line, cells)
                    yield line, cells
                line = self.header_line + reader.line_num + 1
        except csv.Error as error:  # With lines this short, only a runaway cell causes one.
            raise bad_line(line, _OPEN_QUOTE) from error

    def _is_comment(self, line: str) -> bool:
        return line.startswith(("#", "```")) and not self._is_row(line)

    def _check(self, line: int, cells: list[str]) -> None:
        continued = "".join(cells).split("\n")[1:]
        if continued and any(map(self._is_row, continued)):
            raise bad_line(line, _OPEN_QUOTE)
        if extra := next(filter(None, cells[len(self.columns.names) :]), None):
            raise bad_line(
                line,
                f"{quoted(extra)} is beyond the last column. "
                f"Put quotation marks around any value that contains {self.delimiter!r}.",
            )

    def _is_row(self, text: str) -> bool:
        delimiters = max(1, len(self.columns.names) // 2)
        return text.count(self.delimiter) >= delimiters and bool(_STAMP.search(text))


def is_activity_log(content: bytes) -> bool:
    """Whether it starts with the header of one. Only the first lines are looked at."""
    try:
        _refuse_other_kinds(content)
        _find_table(formats.head(content).split("\n"))
    except Problem:
        return False
    return True


def read_table(content: bytes) -> Table:
    _refuse_other_kinds(content)
    if len(content) > MAX_LOG_BYTES:
        raise too_large(MAX_LOG_BYTES)
    content = narrow(content)
    if content.count(b"\n") > MAX_LINES:
        raise Problem(
            f"The file has more than {MAX_LINES:,} lines. "
            "Split it, and import the parts one by one."
        )
    table = _find_table(decode(content).split("\n"))
    for number, line in enumerate(table.lines, 1):
        if len(line) > MAX_LINE_LENGTH:
            raise bad_line(
                number, f"{quoted(line)} is over {MAX_LINE_LENGTH:,} characters long. Shorten it."
            )
    return table


def _refuse_other_kinds(content: bytes) -> None:
    formats.refuse_other_kinds(content)
    if formats.is_zip(content):
        raise formats.looks_like("a zip archive", "Unzip it, and use the CSV file inside.")
    if formats.is_timeline(content):
        raise formats.looks_like("JSON", "An activity log is a CSV file with a time and an action.")


def _find_table(lines: list[str]) -> Table:
    declared = _DECLARED.match(lines[0])
    delimiters = (declared[1].strip('"') if declared else "") + _DELIMITERS
    problem = None
    for number, line in enumerate(lines[:_TITLE_LINES], 1):
        for delimiter in delimiters:
            reader = csv.reader(
                [line[:MAX_LINE_LENGTH]], delimiter=delimiter, skipinitialspace=True
            )
            cells = next(reader)
            while cells and not cells[-1].strip():
                cells.pop()
            if columns := find_columns(cells):
                return Table(columns, delimiter, number, lines)
            problem = problem or diagnose(cells, number)
        if line.lstrip().startswith(("{", "[{")) or line.strip() == "[":
            raise formats.looks_like("JSON below other text", f"Delete all above line {number}.")
    raise problem or Problem(
        f"The file has no header: it starts with {quoted(next(filter(None, lines), ''))}. "
        "An activity log needs a first line that names its columns, such as "
        "user,time,action,place. A task list is added with `crosspoll source add`."
    )
