"""A closed case, reduced to what can be learned from it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from crosspoll_analyst import switchboard
from crosspoll_analyst.experience.subjects import subject_of
from crosspoll_common.sites import site_of
from crosspoll_events.answers import CitedAnswer, Route
from crosspoll_events.cases import Inquiry
from crosspoll_events.experience import PatternType, Tally
from crosspoll_events.model import Model
from crosspoll_events.packs import GENERAL
from crosspoll_events.spending import AttemptOutcome

GOOD_RATING = 4
GOOD_CONFIDENCE = 0.5


class Attempt(Model):
    model: str
    outcome: AttemptOutcome


class Work(Model):
    """Of one step."""

    prompt_version: str = ""
    attempts: tuple[Attempt, ...] = ()


class ClosedCase(Model):
    id: str
    time: datetime
    inquiry: Inquiry
    is_brief: bool = False
    route: Route
    answer: CitedAnswer | None = None
    rating: int | None = None
    edited: bool = False
    steps: tuple[Work, ...] = ()


class Habit(NamedTuple):
    type: PatternType
    name: str


@dataclass(frozen=True, eq=False)
class Outcome:
    """How a question that the person asked was handled, and how that went."""

    case: ClosedCase
    succeeded: bool
    subject: Mapping[str, str]
    habits: frozenset[Habit]
    """Its pack, its mode, and the sites that it cites."""
    chosen: frozenset[Habit]
    """Those of them that the switchboard did not bring about."""
    must_be_deep: bool

    @property
    def was_judged(self) -> bool:
        return self.case.rating is not None or self.case.edited


def outcomes_of(cases: Iterable[ClosedCase]) -> list[Outcome]:
    """A brief's route is fixed, and an agent that ran alone followed none."""
    return [
        _outcome(case, case.answer)
        for case in cases
        if case.answer and not (case.is_brief or case.inquiry.agent)
    ]


def tally(verdicts: Iterable[bool]) -> Tally:
    listed = list(verdicts)
    return Tally(cases=len(listed), successes=sum(listed))


def _succeeded(case: ClosedCase, answer: CitedAnswer) -> bool:
    if case.rating is not None:
        return case.rating >= GOOD_RATING
    is_sound = answer.method != "none" and answer.confidence >= GOOD_CONFIDENCE
    return is_sound and not (case.edited or answer.removed)


def _outcome(case: ClosedCase, answer: CitedAnswer) -> Outcome:
    inquiry, route = case.inquiry, case.route
    must_be_deep = switchboard.had_to_be_deep(inquiry, route)
    default = "deep" if must_be_deep else switchboard.DEFAULT_MODES[route.complexity]
    sites = {
        Habit("preferred_sources", site_of(source.publisher)): True
        for source in answer.sources
        if source.kind in ("web", "news") and source.publisher
    }
    habits = sites | {
        Habit("agent_workflow", route.execution_mode): inquiry.mode not in (None, default)
    }
    if route.domain_pack != GENERAL:
        habits[Habit("domain_expertise", route.domain_pack)] = bool(inquiry.pack)
    return Outcome(
        case=case,
        succeeded=_succeeded(case, answer),
        # Not the earlier questions of a follow-up: their cases may have been deleted.
        subject=subject_of(inquiry.question),
        habits=frozenset(habits),
        chosen=frozenset(habit for habit, is_chosen in habits.items() if is_chosen),
        must_be_deep=must_be_deep,
    )
