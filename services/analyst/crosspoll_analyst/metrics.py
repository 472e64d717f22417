"""How many questions are answered, by which pack, and how soon."""

from datetime import datetime

from prometheus_client import Counter, Histogram

from crosspoll_events.cases import STEP_OF, CaseAnswered, CaseOpened, StepResult
from crosspoll_events.envelope import Envelope

_SECONDS = (0.1, 0.5, 1, 2, 5, 15, 30, 120)
_MOST_OPEN = 10_000

CASES = Counter("crosspoll_cases", "Cases that were answered.", ["pack", "mode", "method"])
REMOVED = Counter("crosspoll_sentences_removed", "A model's sentences that failed their check.")
STEP_SECONDS = Histogram(
    "crosspoll_case_step_seconds",
    "How long each step of a case took.",
    ["step"],
    buckets=_SECONDS,
)
CASE_SECONDS = Histogram(
    "crosspoll_case_seconds", "From a case's opening to its answer.", ["mode"], buckets=_SECONDS
)

_opened: dict[str, datetime] = {}


def observe(event: Envelope) -> None:
    match data := event.data:
        case CaseOpened():
            _opened[data.case_id] = event.time
            if len(_opened) > _MOST_OPEN:  # Some are deleted, or answered by another replica.
                del _opened[next(iter(_opened))]
        case StepResult():
            STEP_SECONDS.labels(STEP_OF[type(event.data)]).observe(data.milliseconds / 1_000)
        case CaseAnswered(route=route, answer=answer) if answer:
            CASES.labels(route.domain_pack, route.execution_mode, answer.method).inc()
            REMOVED.inc(len(answer.removed))
            if opened := _opened.pop(data.case_id, None):
                seconds = (event.time - opened).total_seconds()
                CASE_SECONDS.labels(route.execution_mode).observe(seconds)
