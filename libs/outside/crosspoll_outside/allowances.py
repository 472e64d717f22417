"""Keeps all replicas together within each service's plan."""

import asyncio
import math
from collections import Counter, defaultdict, deque
from collections.abc import Awaitable, Callable
from datetime import date

from redis import RedisError
from redis.asyncio import Redis

from crosspoll_common import clock
from crosspoll_events.settings import OutsideService
from crosspoll_outside.failures import OverAllowance
from crosspoll_outside.plans import Plan
from crosspoll_outside.settings import NAMES

PATIENCE_MS = 4_000
_SLACK_MS = 50  # Calls that leave a second apart may arrive closer.

# A refusal counts nothing. The list holds the times given to the latest calls, newest first.
_TAKE = """
    local turns, everyone, common, own = unpack(KEYS)
    local burst, window, patience, daily, each, pool = unpack(cjson.decode(ARGV[1]))
    local time = redis.call('TIME')
    local now = time[1] * 1000 + math.floor(time[2] / 1000)
    local function used(key) return tonumber(redis.call('GET', key) or 0) end
    local function count(key)
        redis.call('INCR', key)
        redis.call('EXPIREAT', key, time[1] - time[1] % 86400 + 86400)
    end
    local borrows = used(own) >= each
    if daily > 0 and used(everyone) >= daily then return {'day', 0} end
    if daily > 0 and borrows and used(common) >= pool then return {'share', 0} end
    local wait = 0
    if burst > 0 then
        wait = math.max(0, (redis.call('LINDEX', turns, burst - 1) or 0) + window - now)
        if wait > patience then return {'busy', wait} end
        redis.call('LPUSH', turns, now + wait)
        redis.call('LTRIM', turns, 0, burst - 1)
        redis.call('PEXPIRE', turns, wait + window)
    end
    if daily > 0 then
        count(everyone)
        count(borrows and common or own)
    end
    return {'ok', wait}
"""


class Allowances:
    def __init__(
        self, redis: Redis, people: Callable[[OutsideService], Awaitable[set[str]]]
    ) -> None:
        self._redis, self._people, self._alone = redis, people, _Alone()

    async def take(self, service: OutsideService, plan: Plan, user: str) -> None:
        """Waits briefly for a turn, or raises `OverAllowance`."""
        if not (plan.burst or plan.daily):
            return
        people = len(await self._people(service) | {user}) if plan.daily else 1
        terms = [plan.burst, _window(plan), PATIENCE_MS, plan.daily, *plan.divided(people)]
        # Erasure takes the keys that end in a user's name, and no name holds a dot.
        keys = [f"crosspoll:allowance:{service}.{part}" for part in ("turns", "all", "common")]
        keys.append(f"crosspoll:allowance:{service}.own:{user}")
        try:
            verdict, wait = await self._redis.eval(_TAKE, len(keys), *keys, str(terms))
        except (RedisError, OSError):
            verdict, wait = self._alone.judge(service, plan)
        if verdict != b"ok":
            raise OverAllowance(_explain(service, plan, verdict, wait))
        self._alone.note(service, plan, wait)
        await asyncio.sleep(wait / 1000)


class _Alone:
    """This process's own calls, which are held to the plan while Redis is away."""

    def __init__(self) -> None:
        self._turns = defaultdict[str, deque[int]](deque)
        self._days = defaultdict[str, Counter[date]](Counter)

    def judge(self, service: str, plan: Plan) -> tuple[bytes, int]:
        if 0 < plan.daily <= self._days[service][clock.now().date()]:
            return b"day", 0
        turns = self._turns[service]
        wait = max(0, turns[0] + _window(plan) - _now()) if 0 < plan.burst <= len(turns) else 0
        return b"busy" if wait > PATIENCE_MS else b"ok", wait

    def note(self, service: str, plan: Plan, wait: int) -> None:
        self._days[service][clock.now().date()] += 1
        turns = self._turns[service]
        turns.append(_now() + wait)
        if len(turns) > plan.burst:
            turns.popleft()


def _now() -> int:
    return int(asyncio.get_running_loop().time() * 1000)


def _window(plan: Plan) -> int:
    return plan.seconds * 1000 + _SLACK_MS


def _explain(service: OutsideService, plan: Plan, verdict: bytes, wait: int) -> str:
    name = NAMES[service]
    if verdict == b"busy":
        return (
            f"{name} is being asked as often as it allows. Try again in {math.ceil(wait / 1000)} s."
        )
    calls = f"{name}'s {plan.daily} calls a day"
    cause = f"{calls} are used up" if verdict == b"day" else f"Your share of {calls} is used up"
    return (
        f"{cause}. Wait for midnight UTC, or ask the operator for a larger plan "
        f"(CROSSPOLL_{service.upper()}_ALLOWANCE)."
    )
