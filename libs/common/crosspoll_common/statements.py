"""Joins statements into one, since a round trip to Postgres costs more than most of them do."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

Statement = tuple[str, *tuple[object, ...]]
"""SQL, then its arguments."""

_PARAMETER = re.compile(r"(?<=\$)\d+")


def as_one(writes: Sequence[Statement]) -> Statement:
    """The first takes its locks first. None sees what another does, so no two may write one row."""
    sql = _joined(tuple((write[0], len(write) - 1) for write in writes))
    return sql, *chain.from_iterable(write[1:] for write in writes)


@lru_cache(maxsize=512)
def _joined(writes: tuple[tuple[str, int], ...]) -> str:
    parts, taken = [], 0
    for number, (sql, arguments) in enumerate(writes):
        parts.append(f"write_{number} AS ({_renumbered(sql, taken)} RETURNING 1)")
        taken += arguments
    return f"WITH {', '.join(parts)} SELECT count(*) FROM write_0"


def _renumbered(sql: str, by: int) -> str:
    return _PARAMETER.sub(lambda number: str(int(number[0]) + by), sql)
