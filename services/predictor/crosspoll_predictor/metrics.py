"""What the rules and the twin come up with."""

from prometheus_client import Counter

from crosspoll_events.envelope import Envelope
from crosspoll_events.predictions import PredictionsMade, RuleFailed

PREDICTIONS = Counter("crosspoll_predictions", "Made, before any rail.", ["certainty"])
RULE_FAILURES = Counter("crosspoll_rule_failures", "Times that an installed rule raised.")


def observe(event: Envelope) -> None:
    match data := event.data:
        case PredictionsMade():
            for made in data.predictions:
                PREDICTIONS.labels("fact" if made.certain else "guess").inc()
        case RuleFailed():
            RULE_FAILURES.inc()
