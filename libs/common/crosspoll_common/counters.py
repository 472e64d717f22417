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
        with suppress(RedisError, OSError):
            async with self._redis.pipeline(transaction=False) as pipeline:
                for user in users:
                    if user.standing == "erased":
                        pipeline.delete(self._key(user))
                        continue
                    value = f"{user.position} {self._get(user.state).model_dump_json()}"
                    pipeline.set(self._key(user), value, ex=IDLE_LIFETIME)
                await pipeline.execute()

    def _key(self, user: User[S]) -> str:
        return f"{self._prefix}:{user.id}"
