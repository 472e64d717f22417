"""One person's versions of the analyst's prompts."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Annotated, Any
from uuid import uuid4

from fastapi import APIRouter, Depends, HTTPException

from crosspoll_client.insights import Insight
from crosspoll_client.prompts import (
    NewPromptVersion,
    PromptComparison,
    PromptPassage,
    PromptVersion,
)
from crosspoll_events.envelope import derived_id
from crosspoll_events.prompts import (
    BUILT_IN,
    GUIDANCE,
    PromptEdited,
    PromptName,
    PromptPromotionRequested,
    PromptRollbackRequested,
    PromptTrialRequested,
    PromptVersionAdded,
    TrialScore,
)
from crosspoll_gateway.access import Caller, Signed, limit_rate
from crosspoll_gateway.accounts import settings_of
from crosspoll_gateway.cases.reading import SERVICE
from crosspoll_gateway.cases.telling import tell
from crosspoll_gateway.inbox import rebuilt

routes = APIRouter(prefix="/learning/prompts", tags=["learning"])

EDITS_A_DAY = 50
NOT_STEERING = "While learning.steer is off, answers use the built-in version instead."


async def _version(caller: Signed, name: PromptName, version: int) -> PromptVersion:
    for each in await list_versions_of_prompt(caller, name):
        if each.version == version:
            return each
    raise HTTPException(404, "There is no such version. See `crosspoll learning prompts list`.")


Own = Annotated[PromptVersion, Depends(_version)]


@routes.get("")
async def list_prompt_versions(caller: Signed) -> list[PromptVersion]:
    """By prompt, newest first."""
    return [each for name in GUIDANCE for each in await list_versions_of_prompt(caller, name)]


@routes.get("/{name}")
async def list_versions_of_prompt(caller: Signed, name: PromptName) -> list[PromptVersion]:
    """Newest first. The last is the built-in one."""
    query = """
        SELECT * FROM analyst.prompt_versions_v1
        WHERE (user_id, prompt_name) = ($1, $2) ORDER BY version DESC
    """
    async with rebuilt(caller.resources, SERVICE, caller.user, PromptVersionAdded) as views:
        rows = await views.fetch(query, caller.user, name)
    steers = await _steers(caller)
    own = [_presented(dict(row), steers) for row in rows]
    first = PromptVersion(
        id=derived_id("prompt", name),
        prompt_name=name,
        version=BUILT_IN,
        guidance=GUIDANCE[name],
        author="built_in",
        status="retired" if any(each.status == "active" for each in own) else "active",
    )
    return [*own, first]


@routes.post("/{name}", status_code=201)
async def edit_prompt(caller: Signed, name: PromptName, given: NewPromptVersion) -> PromptVersion:
    """Add a draft. It changes no answer until it is promoted."""
    await limit_rate(caller.resources, f"prompts:{caller.user}", EDITS_A_DAY, 86_400)
    edit = PromptEdited(version_id=str(uuid4()), prompt_name=name, guidance=given.guidance)
    await tell(caller, edit)
    for each in await list_versions_of_prompt(caller, name):
        if each.id == edit.version_id:
            return each
    raise HTTPException(409, "The version was not taken in. See `crosspoll parked`.")


@routes.post("/{name}/rollback")
async def roll_back_prompt(caller: Signed, name: PromptName) -> PromptVersion:
    """Go back to the version that was in use before, and return it."""
    if (current := await _in_use(caller, name)).version == BUILT_IN:
        raise HTTPException(409, "The built-in version is in use, so there is none to go back to.")
    await tell(caller, PromptRollbackRequested(prompt_name=name, number=current.version))
    return await _in_use(caller, name)


@routes.get("/{name}/{version}")
async def get_prompt_version(chosen: Own) -> PromptVersion:
    return chosen


@routes.get("/{name}/{version}/comparison")
async def compare_prompts(caller: Signed, new: Own, old: int | None = None) -> PromptComparison:
    """Without `old`: with the version in use or, for that one, the built-in one."""
    if old is None:
        old = (
            BUILT_IN if new.status == "active" else (await _in_use(caller, new.prompt_name)).version
        )
    other = await _version(caller, new.prompt_name, old)
    return PromptComparison(
        old=other, new=new, passages=(*_passages(other.guidance, new.guidance),)
    )


@routes.post("/{name}/{version}/trial")
async def try_prompt(caller: Signed, chosen: Own) -> PromptVersion:
    """Have the next run of the task `prompts` test it, in place of any other that is on trial."""
    if chosen.status == "active":
        raise HTTPException(409, "That version is in use. Only another can be tested against it.")
    if chosen.version == BUILT_IN:
        raise HTTPException(
            409, "The built-in version needs no trial. Promote it to go back to it."
        )
    await tell(caller, PromptTrialRequested(**dict(chosen), number=chosen.version))
    return await _version(caller, chosen.prompt_name, chosen.version)


@routes.post("/{name}/{version}/promotion")
async def promote_prompt(caller: Signed, chosen: Own) -> PromptVersion:
    """Use it from the next question on, whatever its record."""
    await tell(caller, PromptPromotionRequested(**dict(chosen), number=chosen.version))
    return await _version(caller, chosen.prompt_name, chosen.version)


async def insights(caller: Caller) -> list[Insight]:
    if not await _steers(caller):
        return []
    return [
        Insight(
            kind="prompt",
            text=f"Answers use version {each.version} of the {each.prompt_name} prompt. "
            f"{each.reason}",
            undo=f"crosspoll learning prompts rollback {each.prompt_name}",
        )
        for each in await list_prompt_versions(caller)
        if each.status == "active" and each.version != BUILT_IN
    ]


async def _steers(caller: Caller) -> bool:
    return (await settings_of(caller.resources, caller.user)).settings.learning.steer


async def _in_use(caller: Caller, name: PromptName) -> PromptVersion:
    return next(e for e in await list_versions_of_prompt(caller, name) if e.status == "active")


def _presented(row: dict[str, Any], steers: bool) -> PromptVersion:
    tally = TrialScore.model_validate(row["tally"])
    if row["status"] == "active" and not steers:
        row["reason"] += f" {NOT_STEERING}"
    return PromptVersion(
        **row,
        test_count=tally.tests,
        win_count=tally.wins,
        tie_count=tally.ties,
        win_rate=tally.wins / tally.tests if tally.tests else None,
    )


def _passages(old: str, new: str) -> Iterator[PromptPassage]:
    before, after = old.split(), new.split()
    for kind, i, j, k, m in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if was := " ".join(before[i:j]):
            yield PromptPassage(change="same" if kind == "equal" else "removed", text=was)
        if kind in ("replace", "insert"):
            yield PromptPassage(change="added", text=" ".join(after[k:m]))
