from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from crosspoll_common.counters import RedisCounters
from crosspoll_common.resources import Resources
from crosspoll_common.service import Service
from crosspoll_safety.limits import REMEMBERED_FOR, Counters
from crosspoll_safety.metrics import measure, observe
from crosspoll_safety.rules import rules_with
from crosspoll_safety.state import SafetyState

_RECENT_SENDS = """
    SELECT id, sent_at FROM safety.sends
    WHERE user_id = $1
      AND sent_at > (SELECT sent_at FROM safety.sends
                     WHERE user_id = $1 AND sent_at IS NOT NULL
                     ORDER BY time DESC LIMIT 1) - $2::interval
"""


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[SafetyState]]:
    async def reload(user: str) -> Counters:
        rows = await resources.postgres.fetch(_RECENT_SENDS, user, REMEMBERED_FOR)
        return Counters(sends={row["id"]: row["sent_at"] for row in rows})

    def put(state: SafetyState, counters: Counters) -> None:
        state.counters = counters

    counters = RedisCounters[SafetyState, Counters](
        resources.redis,
        f"crosspoll:{resources.log.identity}:sends",
        model=Counters,
        get=lambda state: state.counters,
        put=put,
        reload=reload,
    )
    cap = round(resources.config.monthly_spend_cap_usd * 1e6)
    yield Service(
        rules_with(deployment_cap=cap),
        counters=counters,
        observe=observe,
        measure=partial(measure, resources.postgres, cap),
    )
