from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crosspoll_common.resources import Resources
from crosspoll_common.service import Service
from crosspoll_preferences.rules import RULES, PreferencesState


@asynccontextmanager
async def service(_: Resources) -> AsyncIterator[Service[PreferencesState]]:
    yield Service(RULES)
