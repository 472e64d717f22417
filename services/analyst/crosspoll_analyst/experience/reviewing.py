"""Holds each skill against the cases as they are now, and adds the new ones."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from crosspoll_analyst.experience.distilling import (
    FEWEST_TO_DISTIL,
    FEWEST_TO_VALIDATE,
    distil,
    habit_of,
)
from crosspoll_analyst.experience.odds import bounds
from crosspoll_analyst.experience.past import Outcome, tally
from crosspoll_analyst.experience.subjects import fits, stems_of, subject_of
from crosspoll_events.experience import Skill

MOST_SKILLS = 30
LATEST, FEWEST = 10, 4
HELPFUL = 0.6
Z_80 = 1.28
"""A skill is easily restored, so it takes less to retire one than to learn it."""


def review(skills: Sequence[Skill], outcomes: Sequence[Outcome], now: datetime) -> list[Skill]:
    """`outcomes` are oldest first."""
    trimmed = (_with_living_words(skill, outcomes) for skill in skills)
    kept = [_tracked(skill, outcomes, now) for skill in trimmed if skill.trigger_patterns]
    return [*kept, *distil(outcomes, kept, now)][:MOST_SKILLS]


def _with_living_words(skill: Skill, outcomes: Sequence[Outcome]) -> Skill:
    habit = habit_of(skill)
    subjects = [each.subject for each in outcomes if habit in each.habits]
    living = tuple(
        word
        for stem, word in subject_of(" ".join(skill.trigger_patterns)).items()
        if sum(stem in subject for subject in subjects) >= FEWEST_TO_DISTIL
    )
    # With fewer words it would apply to questions that it was never validated on.
    is_whole = skill.status == "retired" or living == skill.trigger_patterns
    return skill.model_copy(update={"trigger_patterns": living if is_whole else ()})


def _tracked(skill: Skill, outcomes: Sequence[Outcome], now: datetime) -> Skill:
    uses = tally(each.succeeded for each in outcomes if skill.id in each.case.route.skills)
    rated = uses if uses.cases else skill.validation
    change: dict[str, object] = {
        "use_count": uses.cases,
        "success_rate": round(rated.successes / rated.cases, 2),
    }
    if skill.status == "active" and (reason := _why_retire(skill, outcomes)):
        change |= {"status": "retired", "retired_by": "record", "reason": reason, "since": now}
    return skill.model_copy(update=change)


def _why_retire(skill: Skill, outcomes: Sequence[Outcome]) -> str:
    habit, triggers = habit_of(skill), stems_of(skill)
    good = [e for e in outcomes if e.succeeded and habit in e.habits and fits(triggers, e.subject)]
    if len(good) < FEWEST_TO_DISTIL + FEWEST_TO_VALIDATE:
        return "too few good cases are left to bear it out"
    latest = tally(list(_whether_it_helped(skill, outcomes))[-LATEST:])
    if latest.cases >= FEWEST and bounds(latest, Z_80)[1] < HELPFUL:
        return f"it helped in {latest} of its latest cases"
    return ""


def _whether_it_helped(skill: Skill, outcomes: Sequence[Outcome]) -> Iterator[bool]:
    """It did not if the person overruled it, or if the answer came from other sites."""
    habit, triggers = habit_of(skill), stems_of(skill)
    for each in (each for each in outcomes if each.case.time > skill.since):
        inquiry = each.case.inquiry
        person_chose = (skill.mode and inquiry.mode) or (skill.pack and inquiry.pack)
        if skill.id in each.case.route.skills or (person_chose and fits(triggers, each.subject)):
            # A good answer from the person's own documents says nothing of a site.
            is_silent = skill.preferred_sources and all(h.type != skill.type for h in each.habits)
            if not (each.succeeded and is_silent):
                yield each.succeeded and habit in each.habits
