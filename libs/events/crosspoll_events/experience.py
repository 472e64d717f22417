"""What the analyst has learned from its own cases."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import AwareDatetime

from crosspoll_events.answers import Mode
from crosspoll_events.cases import Agent
from crosspoll_events.envelope import Event, Retention
from crosspoll_events.model import Model

PatternType = Literal["domain_expertise", "preferred_sources", "agent_workflow"]
"""A pack, a site or a mode."""


class Tally(Model):
    cases: int = 0
    successes: int = 0

    def __str__(self) -> str:
        return f"{self.successes} of {self.cases}"


class RouteRecord(Model):
    pack: str
    complexity: str
    mode: Mode
    tally: Tally


class RouteLesson(Model):
    """For this kind of question, `mode` has clearly done better than the default."""

    pack: str
    complexity: str
    mode: Mode
    tally: Tally
    default: Mode
    default_tally: Tally

    @property
    def grounds(self) -> str:
        return (
            f"{self.mode} succeeded on {self.tally} {self.complexity} {self.pack} questions, "
            f"and {self.default} on {self.default_tally}"
        )


class PromptRecord(Model):
    version: str
    tally: Tally


class ProviderRecord(Model):
    model: str
    """As the person's chain names it."""
    hosted: bool
    tally: Tally = Tally()
    """Of the latest cases in which it was asked. It succeeds by answering."""
    demoted_until: AwareDatetime | None = None

    def is_demoted(self, now: datetime) -> bool:
        return self.demoted_until is not None and now < self.demoted_until


class CasePattern(Model):
    """What several successful cases have in common. Skills are distilled from these."""

    type: PatternType
    name: str
    tally: Tally


class TrackRecord(Model):
    tally: Tally = Tally()
    routes: tuple[RouteRecord, ...] = ()
    lessons: tuple[RouteLesson, ...] = ()
    prompts: tuple[PromptRecord, ...] = ()
    providers: tuple[ProviderRecord, ...] = ()
    patterns: tuple[CasePattern, ...] = ()


def reordered(
    chain: Sequence[str], providers: Sequence[ProviderRecord], now: datetime
) -> tuple[str, ...]:
    """Demoted models sink, but no hosted model ever passes a local one."""
    demoted = {each.model for each in providers if each.is_demoted(now)}
    local = {each.model for each in providers if not each.hosted}
    order: list[str] = []
    for model in chain:
        place = len(order)
        while place and model not in demoted and order[place - 1] in demoted:
            if order[place - 1] in local and model not in local:
                break
            place -= 1
        order.insert(place, model)
    return tuple(order)


class Skill(Model):
    """A way to handle questions on one subject. Its type says which: a pack, a site or a mode."""

    id: str
    type: PatternType
    trigger_patterns: tuple[str, ...]
    """It applies to a question that has more than half of these words."""
    recommended_agents: tuple[Agent, ...] = ()
    preferred_sources: tuple[str, ...] = ()
    pack: str = ""
    mode: Mode | None = None
    success_rate: float
    """Of its uses, or of its validation until it has been used."""
    use_count: int = 0
    distilled_from: int
    """How many cases."""
    validation: Tally
    status: Literal["active", "retired"] = "active"
    since: AwareDatetime
    """When it came to have this status."""
    retired_by: Literal["person", "record"] | None = None
    reason: str = ""
    """Why it was retired."""

    @property
    def effect(self) -> str:
        if self.mode:
            return f"takes {self.mode} mode"
        if self.pack:
            return f"uses the {self.pack} pack"
        return f"prefers {', '.join(self.preferred_sources)}"


class StudyResult(Model):
    run_id: str
    revision: int
    """It is void if the person has since retired or restored a skill, or reset it all."""
    note: str = ""
    problem: str = ""


class ExperienceStudied(StudyResult, Event):
    """The result of the task `patterns`."""

    retention = Retention.PATTERNS

    record: TrackRecord = TrackRecord()


class ExperienceChanged(Event):
    """It takes the place of the last."""

    retention = Retention.PATTERNS

    record: TrackRecord


class ExperienceReset(Event):
    """The person wants earlier cases to count no longer. Every skill goes too."""

    retention = Retention.FEEDBACK


class OfSkillEdition(Model):
    edition: int
    """Trigger words come from questions. Once one is dropped, a new edition starts."""

    @property
    def part_of(self) -> str:
        return f"skills:{self.edition}"


class SkillsReviewed(StudyResult, OfSkillEdition, Event):
    """The result of the task `skills`."""

    retention = Retention.PATTERNS

    skills: tuple[Skill, ...] = ()


class SkillsChanged(OfSkillEdition, Event):
    """These are now all of the person's skills."""

    retention = Retention.PATTERNS

    skills: tuple[Skill, ...] = ()


class SkillEditionDropped(Event):
    """Its events are erased from the log, and then this one."""

    retention = Retention.FOREVER

    edition: int

    @property
    def deletes(self) -> tuple[str, ...]:
        return (f"skills:{self.edition}",)


class SkillRetired(Event):
    """The person wants it to have no say."""

    retention = Retention.PATTERNS

    skill_id: str


class SkillRestored(Event):
    """The person wants it back. Only its uses from now on can retire it."""

    retention = Retention.PATTERNS

    skill_id: str
