"""Hooks for plugins, and the preferences learned from them."""

from collections import Counter
from typing import Annotated
from uuid import uuid4

from fastapi import APIRouter, Body, HTTPException, Path, Query
from pydantic import BeforeValidator, Field

from crosspoll_client.intel_models import (
    MOST_HOOKS_AT_ONCE,
    AnyCase,
    Autonomy,
    Decision,
    DecisionWanted,
    Grant,
    Guidance,
    GuidanceWanted,
    HookReport,
    IntelStatus,
    Memory,
    Observed,
    PatternReview,
)
from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_events.autonomy import AutonomyAsked, AutonomyGranted
from crosspoll_events.preferences import (
    HooksReported,
    Preference,
    PreferenceReviewed,
    PreferencesReset,
)
from crosspoll_events.spending import LEARNING
from crosspoll_gateway import intel
from crosspoll_gateway.access import Caller, Hooking, Signed
from crosspoll_gateway.accounts import settings_of
from crosspoll_gateway.short_ids import start_in, the_one
from crosspoll_gateway.spending import spend_of

routes = APIRouter(prefix="/intel", tags=["intel"])

_DECISIONS = "SELECT * FROM preferences.decisions_v1 WHERE user_id = $1"

Reports = Annotated[
    list[HookReport],
    Field(max_length=MOST_HOOKS_AT_ONCE),
    BeforeValidator(
        lambda body: [body] if isinstance(body, dict) else body,
        json_schema_input_type=HookReport | list[HookReport],
    ),
    Body(),
]
PatternId = Annotated[str, Path(max_length=100, description="Or the start of it.")]


@routes.post("/hooks")
async def report_hooks(caller: Hooking, reports: Reports) -> Observed:
    """One hook, or a list. It answers once they are learned from. A repeat counts for nothing."""
    for report in reports:
        intel.speak_for(caller, report.plugin)
    if hooks := await intel.new_hooks(caller, reports):
        await intel.tell(caller, HooksReported(hooks=hooks))
    return Observed(new=len(hooks), known=len(reports) - len(hooks))


@routes.post("/guidance")
async def get_guidance(caller: Hooking, wanted: GuidanceWanted) -> Guidance:
    """What to inject before a command runs. It changes nothing."""
    intel.speak_for(caller, wanted.plugin)
    known = await intel.preferences(caller)
    return intel.guidance(known, wanted.plugin, wanted.command, wanted.about)


@routes.post("/decisions")
async def decide(caller: Hooking, wanted: DecisionWanted) -> Decision:
    """How far the plugin may go this time. The answer is logged before it is given."""
    intel.speak_for(caller, wanted.plugin)
    asked = AutonomyAsked(decision_id=str(uuid4()), plugin=wanted.plugin, kind=wanted.kind)
    await intel.tell(caller, asked)
    if found := await intel.rows(caller, f"{_DECISIONS} AND id = $2", asked.decision_id):
        return Decision.model_validate(found[0])
    raise HTTPException(503, "No decision was made, so ask the person. See `crosspoll parked`.")


@routes.get("/decisions")
async def list_decisions(
    caller: Signed, limit: Annotated[int, Query(ge=1, le=10_000)] = 100
) -> list[Decision]:
    """Newest first."""
    found = await intel.rows(caller, f"{_DECISIONS} ORDER BY time DESC, id LIMIT $2", limit)
    return [Decision.model_validate(row) for row in found]


@routes.put("/autonomy")
async def grant_autonomy(caller: Signed, grant: Grant) -> Autonomy:
    """`ask` takes back what was granted or earned. The cap holds all the same."""
    await intel.tell(caller, AutonomyGranted(**dict(grant)))
    for each in await intel.autonomy(caller):
        if (each.plugin, each.kind) == (grant.plugin, grant.kind):
            return each
    raise HTTPException(503, "It is noted, but does not hold yet. See `crosspoll parked`.")


@routes.get("")
async def intel_status(caller: Signed) -> IntelStatus:
    settings = (await settings_of(caller.resources, caller.user)).settings
    hooks = await intel.rows(
        caller, "SELECT event, count(*) FROM preferences.hooks_v1 WHERE user_id = $1 GROUP BY event"
    )
    learning = await intel.rows(caller, "SELECT * FROM preferences.learning_v1 WHERE user_id = $1")
    budget_usd = settings.safety.learning_budget_micro_usd / 1e6
    return IntelStatus(
        hooks={row["event"]: row["count"] for row in hooks},
        patterns=dict(Counter(each.status for each in await intel.preferences(caller))),
        autonomy=tuple(await intel.autonomy(caller)),
        cap=settings.preferences.autonomy_cap,
        distills_with=settings.prediction.model if settings.preferences.distill else (),
        spend=await spend_of(caller.resources, caller.user, LEARNING, budget_usd, clock.now()),
        problem=learning[0]["problem"] if learning else "",
    )


@routes.delete("", status_code=204)
async def reset_intel(caller: Signed, plugin: Annotated[AnyCase | None, Query()] = None) -> None:
    """Forget one plugin's tastes, workflows and autonomy, or everyone's."""
    await intel.reset(caller, plugin or "")


@routes.get("/patterns")
async def list_patterns(caller: Signed) -> list[Preference]:
    return await intel.preferences(caller)


@routes.post("/patterns/{pattern_id}/review")
async def review_pattern(
    caller: Signed, pattern_id: PatternId, review: PatternReview
) -> Preference:
    """Approving it locks its confidence at 1. Once rejected, no observation brings it back."""
    pattern = await _pattern(caller, pattern_id)
    if review.everywhere and (pattern.steps or pattern.about or not review.approved):
        raise Problem("Only an approved taste that is about no one can apply everywhere.")
    await intel.tell(caller, PreferenceReviewed(preference_id=pattern.id, **dict(review)))
    return await _pattern(caller, pattern.id)


@routes.delete("/patterns/{pattern_id}", status_code=204)
async def forget_pattern(caller: Signed, pattern_id: PatternId) -> None:
    """It can then be learned again."""
    pattern = await _pattern(caller, pattern_id)
    await intel.tell(caller, PreferencesReset(preference_id=pattern.id))


@routes.get("/memories")
async def list_memories(
    caller: Signed, about: Annotated[str | None, Query(max_length=1_000)] = None
) -> list[Memory]:
    """All of them, or those of the companies and contacts that come up in `about`."""
    return intel.memories(await intel.preferences(caller), about)


async def _pattern(caller: Caller, typed: str) -> Preference:
    start = start_in(typed)
    known = await intel.preferences(caller) if start else []
    found = [each for each in known if each.id.startswith(start)]
    if_none = "There is no such pattern. `crosspoll intel patterns` lists them."
    return the_one(found, "patterns", if_none)
