"""Prometheus metrics for model calls. No label names a user."""

from prometheus_client import Counter, Histogram

from crosspoll_common import providers
from crosspoll_common.metrics import SECONDS
from crosspoll_events.spending import ModelAttempt

ATTEMPTS = Counter("crosspoll_model_attempts", "Tries of a model.", ["provider", "outcome"])
REPAIRS = Counter("crosspoll_model_repairs", "Stripped to reach the JSON.", ["provider", "repair"])
TOKENS = Counter("crosspoll_model_tokens", "As the provider counts.", ["provider", "direction"])
COST = Counter("crosspoll_model_cost_micro_usd", "As settled.", ["provider"])
LATENCY = Histogram("crosspoll_model_seconds", "Of a call.", ["provider"], buckets=SECONDS)
UNSETTLED = Counter("crosspoll_model_unsettled", "Reservations that could not be settled.")


def count(provider: str, attempt: ModelAttempt) -> None:
    ATTEMPTS.labels(provider, attempt.outcome).inc()
    if attempt.outcome != "over_budget":  # The provider was not asked.
        providers.note("models", provider, attempt.outcome)
    for repair in attempt.repairs:
        REPAIRS.labels(provider, repair).inc()
    TOKENS.labels(provider, "input").inc(attempt.cost.input_tokens)
    TOKENS.labels(provider, "output").inc(attempt.cost.output_tokens)
    COST.labels(provider).inc(attempt.cost.micro_usd)
    if attempt.milliseconds:
        LATENCY.labels(provider).observe(attempt.milliseconds / 1_000)
