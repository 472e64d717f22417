from crosspoll_analyst.case import Case
from crosspoll_analyst.evolution import InUse
from crosspoll_analyst.experience import Lessons
from crosspoll_events.cases import Step
from crosspoll_events.model import Model
from crosspoll_events.settings import LearningSettings


class StepWork(Model):
    """A job: one step of a case, with all that has been learned by the time it starts."""

    step: Step
    case: Case
    learning: LearningSettings
    lessons: Lessons
    prompts: InUse
    timezone: str = "UTC"
