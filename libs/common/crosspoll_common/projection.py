"""Rows as values, so that a projection is a pure function from an event to changes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from crosspoll_events.envelope import Retention

Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Table:
    """Its SQL also has `user_id` and `id`, the primary key, and the `time` of the last `put`."""

    name: str
    columns: tuple[str, ...]
    retention: Retention
    """That of the events which `put` its rows, so that a row goes when its event does."""

    def put(self, row_id: str, **values: object) -> "Change":
        """Write a whole row. Columns that are left out are null."""
        return self, row_id, values, True

    def patch(self, row_id: str, **values: object) -> "Change":
        """Change some columns of a row, if it exists."""
        return self, row_id, values, False

    def delete(self, row_id: str) -> "Change":
        """Remove a row, and those whose ids start with its id and a slash."""
        return self, row_id, {}, None


Change = tuple[Table, str, Row, bool | None]
"""A table, a row's id, its new values, and whether they are all of its values. None deletes."""


class Changes:
    """Changes folded together, so that a row is written once however often it changed."""

    def __init__(self) -> None:
        self.puts: dict[Table, dict[tuple[str, str], Row]] = defaultdict(dict)
        self.patches: dict[Table, dict[tuple[str, str], Row]] = defaultdict(dict)
        self.deletions: dict[Table, set[tuple[str, str]]] = defaultdict(set)
        """Made before the puts, which hold only what came after."""
        self.expiries: list[tuple[Table, str, datetime]] = []
        self.erased: list[str] = []
        """The users whose stored rows go, before any of the other changes is made."""

    @property
    def removes_rows(self) -> bool:
        return bool(self.deletions or self.expiries or self.erased)

    def add(self, changes: Iterable[Change], user: str, time: datetime) -> None:
        for table, row_id, values, whole in changes:
            key = (user, row_id)
            if whole:
                self.puts[table][key] = {"user_id": user, "id": row_id, "time": time, **values}
                self.patches[table].pop(key, None)
            elif whole is None:
                self._delete(table, user, row_id)
            elif row := self.puts[table].get(key) or self.patches[table].get(key):
                row.update(values)
            else:
                self.patches[table][key] = {"user_id": user, "id": row_id, **values}

    def expire(self, table: Table, user: str, before: datetime) -> None:
        self.expiries.append((table, user, before))

    def erase(self, user: str) -> None:
        self.erased.append(user)
        for rows in (*self.puts.values(), *self.patches.values()):
            for key in [key for key in rows if key[0] == user]:
                del rows[key]

    def _delete(self, table: Table, user: str, row_id: str) -> None:
        self.deletions[table].add((user, row_id))
        for rows in (self.puts[table], self.patches[table]):
            for key in [k for k in rows if k[0] == user and f"{k[1]}/".startswith(f"{row_id}/")]:
                del rows[key]
