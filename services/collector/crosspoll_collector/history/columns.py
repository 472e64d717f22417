"""Which column holds what, by the names that people and Toggl give them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from crosspoll_collector.history.formats import looks_like
from crosspoll_common.errors import Problem

# Where a file has several names for one thing, the earliest here wins.
_SYNONYMS = {
    "user": "user username userid member person who participant email",
    "time": "time starttime timestamp datetime dateandtime start startedat started starts when "
    "begin from timeofday localtime ts",
    "date": "date startdate day",
    "end_time": "endtime stoptime end stop until endedat",
    "end_date": "enddate stopdate",
    "duration": "duration",
    "action": "action activity actionname activityname event what habit task description",
    "place": "place location where placename venue",
    "project": "project projectname",
    "description": "description",
    "zone": "timezone tz",
}
_UTC = re.compile(r"(utc|gmt)\W*$", re.I)
_CALENDAR_NAMES = {"subject", "alldayevent"}


@dataclass(frozen=True)
class Columns:
    names: tuple[str, ...]
    positions: dict[str, int]
    from_toggl: bool
    in_utc: bool
    """The header says so, as in "Time (UTC)"."""

    def pick(self, cells: Sequence[str]) -> dict[str, str]:
        return {role: cells[at] for role, at in self.positions.items() if at < len(cells)}

    def is_repeated_by(self, cells: Sequence[str]) -> bool:
        return all(
            at < len(cells) and _plain(cells[at]) == self.names[at]
            for at in self.positions.values()
        )


def find_columns(cells: Sequence[str]) -> Columns | None:
    """The columns, if these cells are the header of an activity log."""
    names = tuple(map(_plain, cells))
    positions = _positions(names)
    has_time = "time" in positions or "date" in positions
    has_action = "action" in positions or "project" in positions
    if not (has_time and has_action) or _CALENDAR_NAMES & {*names}:
        return None
    action = names[positions["action"]] if "action" in positions else "description"
    from_toggl = action in {"task", "description"} and (
        "project" in positions or {"startdate", "starttime", "duration"} <= {*names}
    )
    in_utc = bool(_UTC.search(cells[positions.get("time", positions.get("date", 0))]))
    return Columns(names, positions, from_toggl, in_utc)


def diagnose(cells: Sequence[str], line: int) -> Problem | None:
    """What is wrong with cells that are some kind of header, though not a log's."""
    names = tuple(map(_plain, cells))
    roles = _positions(names).keys()
    has_time = "time" in roles or "date" in roles
    if has_time and _CALENDAR_NAMES & {*names}:
        return looks_like(
            "a calendar saved as CSV", "Export it as .ics, and add it with `crosspoll source add`."
        )
    if not has_time and "duration" in roles and {"project", "description", "client"} & {*names}:
        return looks_like(
            "Toggl's summary report, which has no start times",
            "In Toggl, open Reports, choose Detailed, and export that as CSV.",
        )
    if len(roles) < 2 and not (roles and len(names) > 1):
        return None
    return Problem(
        f"The header on line {line} has no column named {'action' if has_time else 'time'}. "
        "Name the columns user, time, action and place; user and place may be left out."
    )


def _positions(names: tuple[str, ...]) -> dict[str, int]:
    positions: dict[str, int] = {}
    for role, synonyms in _SYNONYMS.items():
        if name := next((name for name in synonyms.split() if name in names), None):
            positions[role] = names.index(name)
    return positions


def _plain(name: str) -> str:
    """Without case, punctuation, or a hint in brackets such as "(optional)"."""
    return re.sub(r"\([^()]*\)|[\W_]|utc$", "", name.casefold())
