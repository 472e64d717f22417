"""How much history one file may hold, and how its readers speak of lines."""

from collections.abc import Sequence

from crosspoll_common.errors import Problem

MAX_BYTES = 512 * 2**20
"""Of any file, and of all that is unpacked from it."""
MAX_LOG_BYTES = 128 * 2**20
MAX_LINES = 500_000
MAX_LINE_LENGTH = 20_000
MAX_ENTRIES = 5_000_000
MAX_ITEM_LENGTH = 4 * 2**20
MAX_MEMBERS = 2_000
YEARS = range(1970, 2100)


def too_large(limit: int) -> Problem:
    return Problem(
        f"The file is too large: the limit is {limit // 2**20} MB. "
        "Export a shorter range of dates, and import the parts one by one."
    )


def bad_line(line: int, complaint: str) -> Problem:
    return Problem(f"Line {line}: {complaint}")


def on_lines(lines: Sequence[int]) -> str:
    """Such as "line 4" or "lines 4, 9, 12 and 30 more"."""
    listed = ", ".join(map(str, lines[:3]))
    more = f" and {len(lines) - 3:,} more" if len(lines) > 3 else ""
    return f"line {listed}" if len(lines) == 1 else f"lines {listed}{more}"
