"""Each user's counters, in Redis. The projection can always bring them back."""

from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from datetime import timedelta
from typing import Generic, TypeVar

from pydantic import BaseModel
from redis import RedisError
from redis.asyncio import Redis

from crosspoll_common import metrics
from crosspoll_common.rules import S
from crosspoll_common.users import User

C = TypeVar("C", bound=BaseModel)

IDLE_LIFETIME = timedelta(days=2)
# MSET cannot give a lifetime, and a command for each user costs the client far more.
_SET_ALL = "for i, key in ipairs(KEYS) do redis.call('SET', key, ARGV[i + 1], 'EX', ARGV[1]) end"


class RedisCounters(Generic[S, C]):
    """A value is stamped with the user's place in the log, and believed only at that place.

    So a flush, a stale owner's write or an outage costs a reload, and never loosens a limit.
    """

    def __init__(
        self,
        redis: Redis,
        prefix: str,
        *,
        model: type[C],
        get: Callable[[S], C],
        put: Callable[[S, C], None],
        reload: Callable[[str], Awaitable[C]],
    ) -> None:
        self._redis, self._prefix = redis, prefix
        self._model, self._get, self._put, self._reload = model, get, put, reload

    async def load(self, users: Collection[User[S]]) -> None:
        values: list[bytes | str | None] = [None] * len(users)
        with suppress(RedisError, OSError):
            values = await self._redis.mget([self._key(user) for user in users])
        for user, value in zip(users, values, strict=True):
            stamp, _, counters = value.partition(b" ") if isinstance(value, bytes) else (b"",) * 3
            if stamp == b"%d" % user.position:
                self._put(user.state, self._model.model_validate_json(counters))
            elif user.position:
                metrics.COUNTER_RELOADS.inc()
                self._put(user.state, await self._reload(user.id))

    async def save(self, users: Collection[User[S]]) -> None:
        values = {
            self._key(user): f"{user.position} {self._get(user.state).model_dump_json()}"
            for user in users
            if user.standing != "erased"
        }
        with suppress(RedisError, OSError):
            if erased := [self._key(user) for user in users if user.standing == "erased"]:
                await self._redis.delete(*erased)
            seconds = f"{IDLE_LIFETIME.total_seconds():.0f}"
            await self._redis.eval(_SET_ALL, len(values), *values, seconds, *values.values())

    def _key(self, user: User[S]) -> str:
        return f"{self._prefix}:{user.id}"
