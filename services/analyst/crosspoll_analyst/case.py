"""An open case: what has been done on it, and what is left."""

from datetime import datetime

from pydantic import Field

from crosspoll_events.answers import Mode, Route
from crosspoll_events.cases import (
    STEP_OF,
    AnswerDrafted,
    CaseOpened,
    CaseRouted,
    CitationsChecked,
    EvidenceGathered,
    EvidenceVerified,
    PlanMade,
    Step,
    StepResult,
)
from crosspoll_events.envelope import Envelope, Origin
from crosspoll_events.evidence import Evidence
from crosspoll_events.model import Model
from crosspoll_events.preferences import Preference
from crosspoll_events.spending import WORTH_ASKING_AGAIN

Stages = tuple[tuple[Step, ...], ...]
"""In order. The steps of one stage do not need each other, and run together."""

_FIND: Stages = (("switchboard",), ("research",))
_WRITE: Stages = (("synthesizer",), ("citations",))
STAGES: dict[Mode, Stages] = {
    "solo": (*_FIND, *_WRITE),
    "standard": (*_FIND, *_WRITE),
    "deep": (*_FIND, ("planner", "verifier"), *_WRITE),
}
ALONE: dict[Step, Stages] = {
    "switchboard": (("switchboard",),),
    "research": _FIND,
    "planner": (*_FIND, ("planner",)),
    "verifier": (*_FIND, ("verifier",)),
    "synthesizer": (*_FIND, *_WRITE),
}


class Case(Model):
    origin: Origin
    since: datetime
    opened: CaseOpened
    tastes: tuple[Preference, ...] = ()
    """One that hosted models may not see is marked `local_only`."""
    result_ids: dict[Step, str] = Field(default_factory=dict)
    # Each step's result, under the step's name.
    switchboard: CaseRouted | None = None
    research: EvidenceGathered | None = None
    planner: PlanMade | None = None
    verifier: EvidenceVerified | None = None
    synthesizer: AnswerDrafted | None = None
    citations: CitationsChecked | None = None

    @property
    def id(self) -> str:
        return self.opened.case_id

    @property
    def route(self) -> Route:
        assert self.switchboard
        return self.switchboard.route

    @property
    def question(self) -> str:
        """As it would stand alone."""
        return (self.research and self.research.focus) or self.opened.inquiry.question

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return self.research.evidence if self.research else ()

    @property
    def results(self) -> list[StepResult]:
        return [result for step in STEP_OF.values() if (result := getattr(self, step))]

    @property
    def awaited(self) -> list[Step]:
        """None once it is finished."""
        agent = self.opened.inquiry.agent
        mode = self.route.execution_mode if self.switchboard else "solo"
        for stage in ALONE[agent] if agent else STAGES[mode]:
            if steps := [step for step in stage if step not in self.result_ids]:
                return steps
        return []

    @property
    def lost_models(self) -> set[str]:
        """Those that have already shown that they will not answer, as `provider:id`."""
        attempts = (attempt for result in self.results for attempt in result.attempts)
        return {each.model for each in attempts if each.outcome not in WORTH_ASKING_AGAIN}

    @property
    def stays_local(self) -> bool:
        """No hosted model may see even its question."""
        inquiry, brief = self.opened.inquiry, self.opened.brief
        return (
            inquiry.private
            or any(each.local_only for each in inquiry.earlier)
            or bool(brief and brief.local_only)
        )

    def after(self, result: Envelope) -> "Case":
        """The first result of a step stands."""
        if (step := STEP_OF[type(result.data)]) not in self.awaited:
            return self
        result_ids = self.result_ids | {step: result.id}
        return self.model_copy(update={step: result.data, "result_ids": result_ids})
