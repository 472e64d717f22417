"""Takes in what a run found, and what the person wants undone."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from crosspoll_analyst.experience.state import Experience
from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.experience import (
    ExperienceChanged,
    ExperienceReset,
    ExperienceStudied,
    Skill,
    SkillEditionDropped,
    SkillRestored,
    SkillRetired,
    SkillsChanged,
    SkillsReviewed,
    StudyResult,
    TrackRecord,
    reordered,
)
from crosspoll_events.learning import (
    PASSED_OVER,
    TOO_LATE,
    LearningEnded,
    LearningStarted,
    LearningTask,
)
from crosspoll_events.settings import Settings

CONSUMES: set[type[Event]] = {
    ExperienceReset,
    ExperienceStudied,
    LearningStarted,
    SkillRestored,
    SkillRetired,
    SkillsReviewed,
}
EMITS: set[type[Event]] = {ExperienceChanged, LearningEnded, SkillEditionDropped, SkillsChanged}


def decide(
    state: Experience, settings: Settings, event: Envelope, now: datetime
) -> Iterator[Event]:
    match data := event.data:
        case LearningStarted(task="patterns" | "skills") if now - event.time > TOO_LATE:
            yield LearningEnded(run_id=data.run_id, task=data.task, note=PASSED_OVER)
        case ExperienceStudied() if _is_awaited(state, "patterns", data):
            news = _news_of_record(state, data.record, settings, now)
            yield from _end("patterns", data, news, [ExperienceChanged(record=data.record)])
        case SkillsReviewed() if _is_awaited(state, "skills", data):
            news = _news_of_skills(state.skills, data.skills)
            yield from _end("skills", data, news, _replace_skills(state, data.skills))
        case SkillRetired():
            retired = {"status": "retired", "retired_by": "person", "reason": "you retired it"}
            yield from _amend(state, data.skill_id, since=now, **retired)
        case SkillRestored():
            active = {"status": "active", "retired_by": None, "reason": ""}
            yield from _amend(state, data.skill_id, since=now, **active)
        case ExperienceReset():
            yield ExperienceChanged(record=TrackRecord())
            yield from _replace_skills(state, ())


def _is_awaited(state: Experience, task: LearningTask, result: StudyResult) -> bool:
    return state.awaits(task, result.run_id) and result.revision == state.revision


def _end(
    task: LearningTask, result: StudyResult, news: Iterable[str], changes: Iterable[Event]
) -> list[Event]:
    if result.problem:
        return [LearningEnded(run_id=result.run_id, task=task, problem=result.problem)]
    ended = LearningEnded(run_id=result.run_id, task=task, changes=tuple(news), note=result.note)
    return [*changes, ended]


def _amend(state: Experience, skill_id: str, **change: object) -> list[Event]:
    skills = tuple(
        skill.model_copy(update=change) if skill.id == skill_id else skill for skill in state.skills
    )
    return [] if skills == state.skills else _replace_skills(state, skills)


def _replace_skills(state: Experience, skills: tuple[Skill, ...]) -> list[Event]:
    if _words(state.skills) <= _words(skills):
        return [SkillsChanged(edition=state.edition, skills=skills)]
    return [
        SkillsChanged(edition=state.edition + 1, skills=skills),
        SkillEditionDropped(edition=state.edition),
    ]


def _words(skills: Iterable[Skill]) -> set[str]:
    return {word for skill in skills for word in skill.trigger_patterns}


def _news_of_record(
    state: Experience, record: TrackRecord, settings: Settings, now: datetime
) -> Iterator[str]:
    before = {(each.complexity, each.pack): each.mode for each in state.routes}
    for lesson in record.lessons:
        if before.pop((lesson.complexity, lesson.pack), None) != lesson.mode:
            yield f"The switchboard now takes {lesson.mode} mode: {lesson.grounds}."
    for complexity, pack in before:
        yield f"{complexity.capitalize()} {pack} questions take their default mode again."
    order = reordered(settings.research_chain, record.providers, now)
    if order != reordered(settings.research_chain, state.providers, now):
        yield f"Models are now tried in the order {', '.join(order)}."


def _news_of_skills(old: Iterable[Skill], new: Iterable[Skill]) -> Iterator[str]:
    """These outlast the cases, so they hold no trigger word."""
    before = {skill.id: skill.status for skill in old}
    for skill in new:
        if skill.id not in before:
            yield f"Learned the skill {skill.id}, which {skill.effect}."
        elif before.pop(skill.id) != skill.status:
            yield f"Retired the skill {skill.id}: {skill.reason}."
    for skill_id in before:
        yield f"Dropped the skill {skill_id}: its cases are gone."
