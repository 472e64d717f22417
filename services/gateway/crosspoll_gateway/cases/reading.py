"""One person's cases, from the analyst's views. Anyone else's do not exist."""

from collections.abc import AsyncGenerator

from fastapi import HTTPException

from crosspoll_client.cases import Case, CaseListing
from crosspoll_common.errors import Problem
from crosspoll_events.cases import CaseAnswered, CaseDeleted, CaseOpened, QuestionAsked
from crosspoll_events.subjects import event_filter
from crosspoll_gateway.access import Caller, is_still_valid
from crosspoll_gateway.cases.presenting import RESULTS, Row, case_of, listing_of
from crosspoll_gateway.http import take_unless_closing
from crosspoll_gateway.inbox import rebuilt, taken_in
from crosspoll_gateway.short_ids import start_in, the_one

SERVICE = "analyst"

_CHANGES = (*RESULTS.values(), CaseAnswered, CaseDeleted)


async def case_named(caller: Caller, typed: str) -> Case:
    """By its id, or the start of it."""
    if not (rows := await _starting_with(caller, typed)):
        await _await_last_question(caller)
        rows = await _starting_with(caller, typed)
    row = the_one(rows, "cases", "There is no such case. `crosspoll cases` lists them.")
    return await _with_steps(caller, row)


async def case_if_any(caller: Caller, case_id: str) -> Case | None:
    rows = await _rows(caller, "id = $2", case_id)
    return await _with_steps(caller, rows[0]) if rows else None


async def listings(caller: Caller, search: str, before: str, limit: int) -> list[CaseListing]:
    """Full-text search drops stop words and knows no half-typed word, so letters match too."""
    rows = await _rows(
        caller,
        """
        ($2 = '' OR words @@ websearch_to_tsquery('english', $2)
            OR strpos(lower(concat_ws(' ', question, answer ->> 'summary', edited)), lower($2)) > 0)
        AND ($3 = '' OR (time, id) <
             (SELECT time, id FROM analyst.cases_v1 WHERE user_id = $1 AND id = $3))
        ORDER BY time DESC, id DESC
        LIMIT $4
        """,
        *(search, before, limit),
    )
    return [listing_of(row) for row in rows]


async def until_closed(caller: Caller, case_id: str) -> AsyncGenerator[Case, None]:
    """The case now, and again whenever it may have changed. The log says when to look."""
    resources, user = caller.resources, caller.user
    changes = [event_filter(user=user, type_name=kind.name) for kind in _CHANGES]
    async with resources.log.follow(changes, await resources.log.last_sequence()) as reader:
        while case := await case_if_any(caller, case_id):
            yield case
            if case.status != "open":
                return
            records = await take_unless_closing(reader, resources)
            # A decision is in the views before it is in the log. A result gets there after.
            if inputs := [each.sequence for each in records if each.type != CaseAnswered.name]:
                await taken_in(resources, SERVICE, user, inputs[-1])
            if not await is_still_valid(caller):
                raise Problem("This token no longer works.")
    raise Problem("The case was deleted before it was answered.")


async def _rows(caller: Caller, condition: str, *values: object) -> list[Row]:
    query = f"SELECT * FROM analyst.cases_v1 WHERE user_id = $1 AND {condition}"
    async with rebuilt(caller.resources, SERVICE, caller.user, CaseOpened) as views:
        return [dict(row) for row in await views.fetch(query, caller.user, *values)]


async def _starting_with(caller: Caller, typed: str) -> list[Row]:
    start = start_in(typed)
    return await _rows(caller, "starts_with(id, $2) LIMIT 2", start) if start else []


async def _with_steps(caller: Caller, row: Row) -> Case:
    query = "SELECT * FROM analyst.steps_v1 WHERE user_id = $1 AND case_id = $2 ORDER BY time, id"
    steps = await caller.resources.postgres.fetch(query, caller.user, row["id"])
    return case_of(row, map(dict, steps))


async def _await_last_question(caller: Caller) -> None:
    """A case that the analyst has yet to open must not pass for one that does not exist."""
    resources, user = caller.resources, caller.user
    last = await resources.log.last(event_filter(user=user, type_name=QuestionAsked.name))
    if last and not await taken_in(resources, SERVICE, user, last.sequence):
        raise HTTPException(503, "The analyst is behind. See `crosspoll status`, or try again.")
