from prometheus_client import Counter, Histogram

from crosspoll_events.cases import STEP_OF, CaseAnswered, StepResult
from crosspoll_events.envelope import Envelope

CASES = Counter("crosspoll_cases", "Cases that were answered.", ["pack", "mode", "method"])
REMOVED = Counter("crosspoll_sentences_removed", "A model's sentences that failed their check.")
STEP_SECONDS = Histogram(
    "crosspoll_case_step_seconds",
    "How long each step of a case took.",
    ["step"],
    buckets=(0.1, 0.5, 1, 2, 5, 15, 30, 120),
)


def observe(event: Envelope) -> None:
    match data := event.data:
        case StepResult():
            STEP_SECONDS.labels(STEP_OF[type(event.data)]).observe(data.milliseconds / 1_000)
        case CaseAnswered(route=route, answer=answer) if answer:
            CASES.labels(route.domain_pack, route.execution_mode, answer.method).inc()
            REMOVED.inc(len(answer.removed))
