"""Asking, and what can be done with a case."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Annotated
from uuid import UUID, uuid4

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Response

from crosspoll_client.cases import Case, CaseEdit, CaseListing, CaseProgress, CaseRating, Question
from crosspoll_client.fields import Line
from crosspoll_common import clock
from crosspoll_common.lookups import look_up
from crosspoll_events.cases import CaseDeleted, CaseRated, QuestionAsked, Step
from crosspoll_events.envelope import derived_id
from crosspoll_events.packs import DETECT_SUBJECT, Domain, DomainWanted
from crosspoll_gateway.access import Caller, Signed, limit_rate
from crosspoll_gateway.accounts import settings_of
from crosspoll_gateway.cases.inquiries import edit_of, inquiry_of
from crosspoll_gateway.cases.reading import SERVICE, case_if_any, case_named, listings, until_closed
from crosspoll_gateway.cases.telling import tell
from crosspoll_gateway.http import JsonLines
from crosspoll_gateway.inbox import submit, taken_in

routes = APIRouter(prefix="/cases", tags=["cases"])

LONGEST_WAIT_SECONDS = 600


async def _case(
    caller: Signed, case_id: Annotated[str, Path(max_length=100, description="Or its start.")]
) -> Case:
    return await case_named(caller, case_id)


OwnCase = Annotated[Case, Depends(_case)]


@routes.post("", responses={202: {"model": Case, "description": "It is still open."}})
async def ask(
    caller: Signed,
    question: Question,
    response: Response,
    wait: Annotated[float, Query(ge=0, le=LONGEST_WAIT_SECONDS)] = 0,
) -> Case:
    """Open a case, and `wait` up to so many seconds for its answer."""
    case_id, case = await _asked_before(caller, question)
    case = case or await _open(caller, case_id, question)
    if wait and await case_if_any(caller, case_id):
        with suppress(TimeoutError):
            async with asyncio.timeout(wait), aclosing(until_closed(caller, case_id)) as changes:
                async for later in changes:
                    case = later
    response.status_code = 202 if case.status == "open" else 200
    return case


@routes.get("")
async def list_cases(
    caller: Signed,
    q: Annotated[Line, Query(description="Words of the question, summary or edit.")] = "",
    limit: Annotated[int, Query(ge=1, le=1_000)] = 100,
    before: UUID | None = None,
) -> list[CaseListing]:
    """Newest first. For the next page, give the last case's id as `before`."""
    return await listings(caller, q, str(before or ""), limit)


@routes.get("/{case_id}")
async def get_case(case: OwnCase) -> Case:
    return case


@routes.get(
    "/{case_id}/progress", response_class=JsonLines, responses={200: {"model": CaseProgress}}
)
async def follow_case(
    caller: Signed, case: OwnCase, seen: Annotated[list[Step] | None, Query()] = None
) -> JsonLines:
    """A line for each step as it ends, and then the closed case. To resume, name those `seen`."""
    return JsonLines(_progress(caller, case.id, set(seen or ())))


@routes.put("/{case_id}/rating")
async def rate_case(caller: Signed, case: OwnCase, given: CaseRating) -> Case:
    """It replaces an earlier rating."""
    _require_answer(case, "rate")
    rated = CaseRated(case_id=case.id, rating=given.rating, comment=given.comment or "")
    await tell(caller, rated)
    return await case_named(caller, case.id)


@routes.put("/{case_id}/edit")
async def edit_case(caller: Signed, case: OwnCase, edit: CaseEdit) -> Case:
    """Your version is kept beside the cited one. The first edit of a case teaches your taste."""
    _require_answer(case, "edit")
    await tell(caller, edit_of(case, edit.text))
    return await case_named(caller, case.id)


@routes.delete("/{case_id}", status_code=204)
async def delete_case(caller: Signed, case: OwnCase) -> None:
    """An open one is stopped. Its events are then erased from the log."""
    await tell(caller, CaseDeleted(case_id=case.id, was_brief=bool(case.card_id)))


async def _asked_before(caller: Caller, question: Question) -> tuple[str, Case | None]:
    """The id that the question is to have, and its case if it has one."""
    if not question.key:
        return str(uuid4()), None
    case_id = derived_id("case", caller.user, question.key)
    while (case := await case_if_any(caller, case_id)) and case.status == "refused":
        case_id = derived_id("case", case_id)  # A refusal must not use the key up.
    if case and case.question != question.question:
        raise HTTPException(409, "Another question was asked under that key. Choose a new key.")
    return case_id, case


async def _open(caller: Caller, case_id: str, question: Question) -> Case:
    resources, user = caller.resources, caller.user
    followed = await case_named(caller, question.follows) if question.follows else None
    if followed:
        _require_answer(followed, "follow up")
    await limit_rate(resources, f"questions:{user}", resources.config.questions_per_minute)
    if question.pack:  # For its refusal of a name that it does not know.
        named = DomainWanted(user=user, text="", pack=question.pack)
        nats = resources.log.nats
        await look_up(nats, DETECT_SUBJECT, named, Domain, seconds=10, of="domain_pack")
    inquiry = inquiry_of(question, (await settings_of(resources, user)).settings.zone, followed)
    sequence = await submit(resources, user, QuestionAsked(case_id=case_id, inquiry=inquiry))
    if not await taken_in(resources, SERVICE, user, sequence):  # It is safe in the log.
        return Case(
            id=case_id, time=clock.now(), question=inquiry.question, status="open", inquiry=inquiry
        )
    if not (case := await case_if_any(caller, case_id)):
        used_up = "If that key's case was deleted, choose a new key. " if question.key else ""
        raise HTTPException(409, f"No case was opened. {used_up}See `crosspoll parked`.")
    if case.status == "refused":
        raise HTTPException(429, case.reason, {"Retry-After": "30"})
    return case


async def _progress(caller: Caller, case_id: str, seen: set[Step]) -> AsyncGenerator[bytes, None]:
    async with aclosing(until_closed(caller, case_id)) as changes:
        async for case in changes:
            news = [CaseProgress(step=step) for step in case.steps if step.step not in seen]
            seen.update(step.step for step in case.steps)
            if case.status != "open":
                news.append(CaseProgress(case=case))
            yield b"\n".join(line.model_dump_json().encode() for line in news)


def _require_answer(case: Case, verb: str) -> None:
    if case.status != "answered":
        remedy = "Wait for it." if case.status == "open" else "Ask it again."
        raise HTTPException(409, f"That case has no answer to {verb}. {remedy}")
