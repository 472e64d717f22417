"""One person's history from a file, as `import` sends it and `preview` lives it."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import typer

from crosspoll_client.observations import MOST_AT_ONCE, History, PastActivity, PastVisit
from crosspoll_collector.history import ActivityLog, Timeline
from crosspoll_common.errors import Problem
from crosspoll_events.activities import Activity

Whose = Annotated[str | None, typer.Option("--user", help="Whose rows, if a log has several.")]
Dates = Annotated[
    Literal["dmy", "mdy"] | None, typer.Option("--dates", help="How to read 01/02/2026.")
]


def activities_of(log: ActivityLog, user: str | None) -> list[Activity]:
    people = list(dict.fromkeys(row.user for row in log.rows if row.user))
    some = ", ".join(people[:8]) + (", …" if len(people) > 8 else "")
    if user is None and len({person.casefold() for person in people}) > 1:
        raise Problem(f"It has rows of {len(people)} people ({some}). Say which with --user NAME.")
    rows = [row for row in log.rows if user is None or row.user.casefold() == user.casefold()]
    if user is not None and not rows:
        raise Problem(f"It has no rows of {user!r}. It names {some or 'nobody'}.")
    return sorted((row.activity for row in rows), key=lambda activity: activity.time)


def in_batches(found: Sequence[Activity] | Timeline, *, local_only: bool) -> Iterator[History]:
    for start in range(
        0, len(found.visits if isinstance(found, Timeline) else found), MOST_AT_ONCE
    ):
        part = slice(start, start + MOST_AT_ONCE)
        if isinstance(found, Timeline):
            visits = (
                PastVisit(start=v.start, end=v.end, lat=v.point.lat, lng=v.point.lng, label=v.label)
                for v in found.visits[part]
            )
            yield History(visits=tuple(visits), local_only=local_only)
        else:
            activities = (a.model_dump(exclude={"source_id"}) for a in found[part])
            past = tuple(map(PastActivity.model_validate, activities))
            yield History(activities=past, local_only=local_only)
