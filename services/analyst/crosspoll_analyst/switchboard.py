"""Which way a question goes, on four dimensions."""

import re
from collections.abc import Sequence
from typing import Literal

from crosspoll_analyst.experience import NO_LESSONS, Lessons
from crosspoll_analyst.experience.subjects import triggered
from crosspoll_analyst.queries import focus_of
from crosspoll_events.answers import Mode, Route
from crosspoll_events.cases import CaseOpened, Inquiry
from crosspoll_events.experience import Skill
from crosspoll_events.packs import Domain

SIMPLE_WORDS, MEDIUM_WORDS = 5, 25
COMPLEXITIES: tuple[Literal["simple", "medium", "complex"], ...] = ("simple", "medium", "complex")
DEFAULT_MODES: dict[str, Mode] = {"simple": "solo", "medium": "standard", "complex": "deep"}
DEPTH: dict[Mode, int] = {"solo": 0, "standard": 1, "deep": 2}

_SIMULATION = re.compile(
    r"\b(?:predict\w*|forecast\w*|simulat\w+|scenarios?|impacts?|what if"
    r"|what (?:would|will|might|could) happen|what happens if)\b",
    re.IGNORECASE,
)
# Where a wrong answer does harm, or the question is itself a claim to be checked.
_RISKY = re.compile(
    r"\b(?:is (?:it|that|this) (?:true|real|safe|legal)|true that|fact[- ]?check|verify|debunk\w*"
    r"|rumou?r\w*|hoax|scam\w*|fraud\w*|legit|guaranteed?|risk[- ]free|allege\w+"
    r"|cures?|dos(?:e|es|age)|overdose|side effects?|safe to|toxic|poison\w*|vaccin\w+|diagnos\w+"
    r"|illegal|lawsuit|liable)\b",
    re.IGNORECASE,
)


def route(opened: CaseOpened, domain: Domain, lessons: Lessons = NO_LESSONS) -> Route:
    inquiry = opened.inquiry
    words = len(inquiry.question.split())
    complexity = COMPLEXITIES[(words > SIMPLE_WORDS) + (words > MEDIUM_WORDS)]
    # A meeting called "Impact review" is no request for a simulation.
    scenario = not opened.brief and asks_for_a_scenario(inquiry.question)
    risk = _RISKY.search(inquiry.question)
    skills = _skills_for(opened, lessons)
    workflow = max(skills, key=lambda skill: DEPTH[skill.mode] if skill.mode else -1, default=None)
    lesson = lessons.about(domain.pack, complexity)
    # What was learned comes after every demand for depth, so it can never undo one.
    demands: list[tuple[object, Mode | None, str]] = [
        (inquiry.mode, inquiry.mode, "you chose the mode"),
        (domain.always_deep, "deep", _always_verified(domain.pack)),
        (risk, "deep", f"“{risk and risk[0]}” marks a risky claim"),
        (scenario or inquiry.simulate, "deep", "it asks what may happen"),
        (opened.brief, "standard", "it is a brief"),
        (workflow, workflow.mode if workflow else None, _say_of(workflow) if workflow else ""),
        (lesson, lesson.mode if lesson else None, lesson.grounds if lesson else ""),
        (True, DEFAULT_MODES[complexity], f"it has {words} word{'s' * (words != 1)}"),
    ]
    mode, reason = next((mode, reason) for holds, mode, reason in demands if holds and mode)
    by_skill = domain.by == "choice" and not inquiry.pack
    of_mode = [skill for skill in skills if _say_of(skill) == reason]
    of_pack = [skill for skill in skills if by_skill and skill.pack == domain.pack]
    of_sites = [skill for skill in skills if skill.preferred_sources]
    return Route(
        task_family="simulation" if scenario or inquiry.simulate else "normal",
        domain_pack=domain.pack,
        complexity=complexity,
        execution_mode=mode,
        reasons=(reason, *_why_that_pack(domain, of_pack), *map(_say_of, of_sites)),
        skills=tuple(skill.id for skill in (*of_mode, *of_pack, *of_sites)),
        preferred_sites=tuple(
            dict.fromkeys(s for each in of_sites for s in each.preferred_sources)
        ),
    )


def asks_for_a_scenario(question: str) -> bool:
    return bool(_SIMULATION.search(question))


def learned_pack(opened: CaseOpened, domain: Domain, lessons: Lessons) -> str:
    """The pack that a skill names, if neither the person nor any pack has claimed the question."""
    is_unclaimed = domain.by == "default" and not opened.inquiry.pack
    packs = (skill.pack for skill in _skills_for(opened, lessons) if skill.pack)
    return next(packs, "") if is_unclaimed else ""


def had_to_be_deep(inquiry: Inquiry, taken: Route) -> bool:
    """Whether nothing that is learned could have had a say in its mode."""
    return (
        taken.task_family == "simulation"
        or bool(_RISKY.search(inquiry.question))
        or _always_verified(taken.domain_pack) in taken.reasons
    )


def _skills_for(opened: CaseOpened, lessons: Lessons) -> list[Skill]:
    return [] if opened.brief else triggered(lessons.skills, focus_of(opened.inquiry))


def _always_verified(pack: str) -> str:
    return f"{pack} questions are always verified"


def _say_of(skill: Skill) -> str:
    return f"the skill {skill.id} {skill.effect}"


def _why_that_pack(domain: Domain, skills: Sequence[Skill]) -> tuple[str, ...]:
    if skills:
        return tuple(map(_say_of, skills))
    signs = f": {', '.join(domain.signs)}" if domain.signs else ""
    return () if domain.by == "default" else (f"{domain.pack} by {domain.by}{signs}",)
