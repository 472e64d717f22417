"""Keeps all replicas together within each service's plan, and each person within their share."""

import asyncio
import json
import math
from collections import Counter, defaultdict, deque
from collections.abc import Awaitable, Callable
from datetime import date
from typing import NamedTuple
from uuid import uuid4

from redis import RedisError
from redis.asyncio import Redis

from crosspoll_common import clock
from crosspoll_common.shares import SHARE, leaves_enough, left_of_day
from crosspoll_events.settings import OutsideService
from crosspoll_outside.failures import OverAllowance
from crosspoll_outside.plans import Plan
from crosspoll_outside.settings import NAMES

PATIENCE_MS = 4_000
_SLACK_MS = 50  # Calls that leave a second apart may arrive closer.

# A refusal counts nothing. `turns` holds the times given to the latest calls, newest first.
# A call holds a seat from when it is booked until its window has passed.
_TAKE = """
    local turns, seats, own_seats, everyone, own, plan = unpack(KEYS)
    local terms = cjson.decode(ARGV[1])
    local time = redis.call('TIME')
    local now = time[1] * 1000 + math.floor(time[2] / 1000)
    local midnight = time[1] - time[1] % 86400 + 86400
    local function used(key) return tonumber(redis.call('GET', key) or 0) end
    local function held(key)
        redis.call('ZREMRANGEBYSCORE', key, 0, now)
        return redis.call('ZCARD', key)
    end
    if terms.daily > 0 then
        if used(everyone) >= terms.daily then return {'day', 0} end
        if used(own) >= terms.kept and used(everyone) >= terms.open then return {'share', 0} end
    end
    local wait = 0
    if terms.burst > 0 then
        local last = redis.call('LINDEX', turns, terms.burst - 1) or 0
        wait = math.max(0, last + terms.window - now)
        if wait > terms.patience then return {'busy', wait} end
        local mine, free = held(own_seats), terms.seats - held(seats)
        if terms.shared and mine > 0 and mine + 1 > terms.share * (free - 1) then
            return {'greedy', redis.call('ZRANGE', own_seats, 0, 0, 'WITHSCORES')[2] - now}
        end
        redis.call('LPUSH', turns, now + wait)
        redis.call('LTRIM', turns, 0, terms.burst - 1)
        redis.call('PEXPIRE', turns, wait + terms.window)
        for _, key in ipairs({seats, own_seats}) do
            redis.call('ZADD', key, now + wait + terms.window, terms.call)
            redis.call('PEXPIRE', key, terms.patience + terms.window)
        end
    end
    for _, key in ipairs({everyone, own}) do
        redis.call('INCR', key)
        redis.call('EXPIREAT', key, midnight)
    end
    redis.call('SET', plan, terms.daily, 'EXAT', midnight)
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
        others = await self.others(service, user)
        try:
            verdict, wait = await self._judge(service, plan, user, others)
        except (RedisError, OSError):
            verdict, wait = self._alone.judge(service, plan, user, others)
        if verdict != b"ok":
            raise OverAllowance(_explain(service, plan, verdict, wait))
        self._alone.note(service, plan, user, wait)
        await asyncio.sleep(wait / 1000)

    async def others(self, service: OutsideService, user: str) -> set[str]:
        """Who else has a claim on it."""
        return await self._people(service) - {user}

    async def _judge(
        self, service: OutsideService, plan: Plan, user: str, others: set[str]
    ) -> tuple[bytes, int]:
        # Their counts only rise, so a reading that is out of date errs in their favour.
        theirs = [_key(service, f"own:{other}") for other in others] if plan.daily else []
        counts = [int(count or 0) for count in await self._redis.mget(theirs)] if theirs else []
        kept, open_to_all = plan.today(counts, left_of_day(clock.now()))
        terms = {
            "call": uuid4().hex,
            "daily": plan.daily,
            "kept": kept,
            "open": open_to_all,
            "burst": plan.burst,
            "window": _window(plan),
            "patience": PATIENCE_MS,
            "seats": _seats(plan),
            "shared": bool(others),
            "share": SHARE,
        }
        parts = ("turns", "seats", f"seats:{user}", "all", f"own:{user}", "plan")
        keys = [_key(service, part) for part in parts]
        verdict, wait = await self._redis.eval(_TAKE, len(keys), *keys, json.dumps(terms))
        return verdict, wait


class Usage(NamedTuple):
    calls: int
    daily: int
    """The plan of whichever process called last. Zero if it has no daily limit."""
    by_user: Counter[str]


async def usage_today(redis: Redis) -> dict[OutsideService, Usage]:
    """Of each service that has a plan, and has been called since midnight UTC."""
    by_user = defaultdict[str, Counter[str]](Counter)
    keys = [key async for key in redis.scan_iter(_key("*", "own:*"), count=10_000)]
    for key, count in zip(keys, await redis.mget(keys) if keys else [], strict=True):
        *_, counter, user = key.decode().split(":")
        by_user[counter.removesuffix(".own")][user] = int(count or 0)
    usage = {}
    for service in NAMES:
        calls, daily = await redis.mget(_key(service, "all"), _key(service, "plan"))
        if calls:
            usage[service] = Usage(int(calls), int(daily or 0), by_user[service])
    return usage


class _Alone:
    """This process's own calls, which are held to the plan while Redis is away."""

    def __init__(self) -> None:
        self._turns = defaultdict[str, deque[tuple[int, str]]](deque)
        self._calls: dict[tuple[str, date], Counter[str]] = {}

    def judge(self, service: str, plan: Plan, user: str, others: set[str]) -> tuple[bytes, int]:
        calls, now = self._today(service), _now()
        kept, open_to_all = plan.today([calls[each] for each in others], left_of_day(clock.now()))
        if 0 < plan.daily <= calls.total():
            return b"day", 0
        if plan.daily and calls[user] >= kept and calls.total() >= open_to_all:
            return b"share", 0
        if not plan.burst:
            return b"ok", 0
        seats = [(end - now, who) for end, who in self._turns[service] if end > now]
        wait = seats[-plan.burst][0] if len(seats) >= plan.burst else 0
        if wait > PATIENCE_MS:
            return b"busy", wait
        own = [ends_in for ends_in, who in seats if who == user]
        if others and not leaves_enough(len(own), 1, _seats(plan) - len(seats)):
            return b"greedy", own[0]
        return b"ok", wait

    def note(self, service: str, plan: Plan, user: str, wait: int) -> None:
        self._today(service)[user] += 1
        turns = self._turns[service]
        turns.append((_now() + wait + _window(plan), user))
        if len(turns) > _seats(plan):
            turns.popleft()

    def _today(self, service: str) -> Counter[str]:
        today = clock.now().date()
        self._calls = {key: calls for key, calls in self._calls.items() if key[1] == today}
        return self._calls.setdefault((service, today), Counter())


def _key(service: str, part: str) -> str:
    """Erasure takes the keys that end in a user's name, and no name holds a dot."""
    return f"crosspoll:allowance:{service}.{part}"


def _now() -> int:
    return int(asyncio.get_running_loop().time() * 1000)


def _window(plan: Plan) -> int:
    return plan.seconds * 1000 + _SLACK_MS


def _seats(plan: Plan) -> int:
    """The calls of one window, and those that can be waiting for a later one."""
    return plan.burst * (1 + PATIENCE_MS // _window(plan))


def _explain(service: OutsideService, plan: Plan, verdict: bytes, wait: int) -> str:
    name, again = NAMES[service], f"Try again in {math.ceil(wait / 1000)} s."
    if verdict == b"busy":
        return f"{name} is being asked as often as it allows. {again}"
    if verdict == b"greedy":
        return f"You are asking {name} as often as your share allows. {again}"
    calls = f"{name}'s {plan.daily} calls a day"
    cause = (
        f"{calls} are used up. Wait for midnight UTC"
        if verdict == b"day"
        else f"Your share of {calls} is used up. Wait until late in the day, UTC"
    )
    return (
        f"{cause}, or ask the operator for a larger plan (CROSSPOLL_{service.upper()}_ALLOWANCE)."
    )
