from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog

from crosspoll_common.resources import Resources
from crosspoll_common.service import Service
from crosspoll_events.envelope import Envelope
from crosspoll_events.predictions import RuleFailed
from crosspoll_predictor.candidates import installed_rules
from crosspoll_predictor.rules import rules_with
from crosspoll_predictor.state import PredictorState

logger = structlog.get_logger()


def warn_of_failed_rules(event: Envelope) -> None:
    if isinstance(failed := event.data, RuleFailed):
        logger.warning(
            "a rule failed",
            rule=failed.rule,
            error=failed.error,
            correlation_id=event.correlation_id,
        )


@asynccontextmanager
async def service(_: Resources) -> AsyncIterator[Service[PredictorState]]:
    yield Service(rules_with(installed_rules()), observe=warn_of_failed_rules)
