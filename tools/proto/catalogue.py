"""The event types, and their table in the manual."""

import inspect
from collections.abc import Iterable

from crosspoll_common.errors import Problem
from crosspoll_events import EVENT_TYPES, Event, Retention
from crosspoll_events.settings import DEFAULT_SETTINGS

START = "<!-- event types: written by `make proto` -->"
END = "<!-- end of event types -->"


def published_events() -> list[type[Event]]:
    """Ours alone: a test or a plugin in the same process may have registered others."""
    ours = (e for e in EVENT_TYPES.values() if e.__module__.startswith("crosspoll_events."))
    return sorted(ours, key=lambda event: (event.__module__, event.name))


def kept(retention: Retention) -> str:
    match retention:
        case Retention.FOREVER:
            return "for good"
        case Retention.UNTIL_SUPERSEDED:
            return "until superseded"
        case setting:
            return f"{getattr(DEFAULT_SETTINGS.retention, setting)} days (`{setting}`)"


def with_table(page: str, events: Iterable[type[Event]]) -> str:
    before, start, rest = page.partition(START)
    _, end, after = rest.partition(END)
    if not (start and end):
        raise Problem(f"The page about events needs the lines {START} and {END}.")
    rows = [f"| `{event.name}` | {kept(event.retention)} | {_meaning(event)} |" for event in events]
    table = "\n".join(["| Type | Kept | Meaning |", "|---|---|---|", *rows])
    return f"{before}{START}\n\n{table}\n\n{END}{after}"


def _meaning(event: type[Event]) -> str:
    # An event goes without a docstring when its name says it all.
    text = event.__doc__ or f"{event.name.replace('_', ' ').capitalize()}."
    summary = inspect.cleandoc(text).partition("\n\n")[0]
    return " ".join(summary.split()).replace("|", r"\|")
