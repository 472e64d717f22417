"""What past cases have taught, and how to take it back."""

from collections.abc import Iterator

from fastapi import APIRouter, HTTPException

from crosspoll_client.experience import Experience
from crosspoll_client.insights import Insight
from crosspoll_common import clock
from crosspoll_events.experience import (
    ExperienceReset,
    Skill,
    SkillRestored,
    SkillRetired,
    reordered,
)
from crosspoll_gateway.access import Caller, Signed
from crosspoll_gateway.accounts import settings_of
from crosspoll_gateway.cases.telling import tell

routes = APIRouter(tags=["learning"])

RESET = "crosspoll learning experience --reset"


@routes.get("/learning/experience")
async def get_experience(caller: Signed) -> Experience:
    """How routes, prompts and models have fared, as of the last run of the task `patterns`."""
    settings = (await settings_of(caller.resources, caller.user)).settings
    row = await caller.resources.postgres.fetchrow(
        "SELECT time, record FROM analyst.experience_v1 WHERE user_id = $1", caller.user
    )
    found = Experience(
        **(row["record"] if row else {}),
        updated_at=row["time"] if row else None,
        steers=settings.learning.steer,
        chain=settings.research_chain,
    )
    chain = reordered(found.chain, found.providers if found.steers else (), clock.now())
    return found.model_copy(update={"chain": chain})


@routes.delete("/learning/experience", status_code=204)
async def reset_experience(caller: Signed) -> None:
    """Earlier cases count no longer, and every skill goes. The cases themselves stay."""
    await tell(caller, ExperienceReset())


@routes.get("/learning/skills")
async def list_skills(caller: Signed) -> list[Skill]:
    """The oldest first, with the retired ones."""
    rows = await caller.resources.postgres.fetch(
        "SELECT skill FROM analyst.skills_v1 WHERE user_id = $1 ORDER BY place", caller.user
    )
    return [Skill.model_validate(row["skill"]) for row in rows]


@routes.get("/learning/skills/{skill_id}")
async def get_skill(caller: Signed, skill_id: str) -> Skill:
    """The code at the end of its id is enough."""
    for skill in await list_skills(caller):
        if skill_id in (skill.id, skill.id.rpartition("_")[2]):
            return skill
    raise HTTPException(404, "You have no such skill. See `crosspoll learning skills list`.")


@routes.post("/learning/skills/{skill_id}/retire")
async def retire_skill(caller: Signed, skill_id: str) -> Skill:
    """It has no say, and is not learned again, until it is restored."""
    if (skill := await get_skill(caller, skill_id)).retired_by != "person":
        await tell(caller, SkillRetired(skill_id=skill.id))
    return await get_skill(caller, skill.id)


@routes.post("/learning/skills/{skill_id}/restore")
async def restore_skill(caller: Signed, skill_id: str) -> Skill:
    if (skill := await get_skill(caller, skill_id)).status != "active":
        await tell(caller, SkillRestored(skill_id=skill.id))
    return await get_skill(caller, skill.id)


async def insights(caller: Caller) -> list[Insight]:
    settings = (await settings_of(caller.resources, caller.user)).settings
    if not settings.learning.steer:
        return []
    experience, skills = await get_experience(caller), await list_skills(caller)
    return [
        *(
            Insight(
                kind="route", text=f"{each.mode.title()} mode is taken: {each.grounds}.", undo=RESET
            )
            for each in experience.lessons
        ),
        *_demotions(experience, settings.research_chain),
        *(_of_skill(skill) for skill in skills if skill.status == "active"),
    ]


def _demotions(experience: Experience, chosen: tuple[str, ...]) -> Iterator[Insight]:
    for each in experience.providers:
        model, until = each.model, each.demoted_until
        if until and model in chosen and experience.chain.index(model) > chosen.index(model):
            text = (
                f"{model} answered in {each.tally} cases, so until {until:%d %b %H:%M} UTC "
                f"your models are tried in the order {', '.join(experience.chain)}."
            )
            yield Insight(kind="provider", text=text, undo=RESET)


def _of_skill(skill: Skill) -> Insight:
    return Insight(
        kind="skill",
        text=f"On questions about “{' '.join(skill.trigger_patterns)}”, a skill {skill.effect}.",
        undo=f"crosspoll learning skills retire {skill.id}",
    )
