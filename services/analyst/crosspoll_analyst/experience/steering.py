"""The say that experience has in a new case."""

from datetime import datetime

from crosspoll_analyst.experience.state import Experience
from crosspoll_events.experience import RouteLesson, Skill, reordered
from crosspoll_events.model import Model
from crosspoll_events.settings import Settings


class Lessons(Model):
    routes: tuple[RouteLesson, ...] = ()
    skills: tuple[Skill, ...] = ()

    def about(self, pack: str, complexity: str) -> RouteLesson | None:
        fitting = (
            each for each in self.routes if (each.pack, each.complexity) == (pack, complexity)
        )
        return next(fitting, None)


NO_LESSONS = Lessons()


def lessons(state: Experience, settings: Settings) -> Lessons:
    if not settings.learning.steer:
        return NO_LESSONS
    active = tuple(skill for skill in state.skills if skill.status == "active")
    return Lessons(routes=state.routes, skills=active)


def chain(state: Experience, settings: Settings, now: datetime) -> tuple[str, ...]:
    providers = state.providers if settings.learning.steer else ()
    return reordered(settings.research_chain, providers, now)
