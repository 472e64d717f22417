"""What past cases teach. docs/experience.md describes it."""

from crosspoll_analyst.experience.deciding import CONSUMES, EMITS, decide
from crosspoll_analyst.experience.projection import TABLES, project
from crosspoll_analyst.experience.state import Experience, ExperienceWork, evolve, forget, jobs
from crosspoll_analyst.experience.steering import NO_LESSONS, Lessons, chain, lessons

__all__ = [
    "CONSUMES",
    "EMITS",
    "NO_LESSONS",
    "TABLES",
    "Experience",
    "ExperienceWork",
    "Lessons",
    "chain",
    "decide",
    "evolve",
    "forget",
    "jobs",
    "lessons",
    "project",
]
