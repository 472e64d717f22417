from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crosspoll_common.resources import Resources
from crosspoll_common.service import Service
from crosspoll_predictor.candidates import installed_rules
from crosspoll_predictor.rules import rules_with
from crosspoll_predictor.state import PredictorState


@asynccontextmanager
async def service(_: Resources) -> AsyncIterator[Service[PredictorState]]:
    yield Service(rules_with(installed_rules()))
