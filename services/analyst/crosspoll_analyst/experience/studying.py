"""What each of the two tasks makes of the cases, which come oldest first."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from crosspoll_analyst.experience import records, reliability
from crosspoll_analyst.experience.past import ClosedCase, outcomes_of, tally
from crosspoll_analyst.experience.reviewing import MOST_SKILLS, review
from crosspoll_analyst.experience.state import ExperienceWork
from crosspoll_events.experience import ExperienceStudied, SkillsReviewed, TrackRecord


class ModelNames(Protocol):
    def full_name(self, name: str) -> str: ...
    def is_hosted(self, name: str) -> bool: ...


def study(
    work: ExperienceWork, cases: Sequence[ClosedCase], names: ModelNames
) -> ExperienceStudied:
    outcomes = outcomes_of(cases)
    record = TrackRecord(
        tally=tally(each.succeeded for each in outcomes),
        routes=tuple(records.routes(outcomes)),
        lessons=tuple(records.lessons(outcomes)),
        prompts=tuple(records.prompts(outcomes)),
        providers=tuple(
            reliability.record_of(name, names.full_name(name), cases, hosted=names.is_hosted(name))
            for name in dict.fromkeys(work.chain)
        ),
        patterns=tuple(records.patterns(outcomes)),
    )
    note = f"{record.tally} cases succeeded." if outcomes else "There is no case to learn from."
    return ExperienceStudied(run_id=work.run_id, revision=work.revision, record=record, note=note)


def review_skills(
    work: ExperienceWork, cases: Sequence[ClosedCase], now: datetime
) -> SkillsReviewed:
    skills = review(work.skills, outcomes_of(cases), now)
    note = ""
    if not skills:
        note = "A skill takes five good cases on a subject, with the same site, --mode or --pack."
    elif len(skills) == MOST_SKILLS:
        note = f"There are {MOST_SKILLS} skills, which is the limit."
    return SkillsReviewed(
        run_id=work.run_id,
        revision=work.revision,
        edition=work.edition,
        skills=tuple(skills),
        note=note,
    )
