"""Answers that all replicas share, each fetched once however many ask at the same moment."""

import asyncio
import hmac
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta

from redis import RedisError
from redis.asyncio import Redis

MAX_BYTES = 2 * 2**20
_POLL_SECONDS = 0.05
_CLAIM = b"?"  # No JSON starts so.
_RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"
_SPARES = 256


class Cache:
    def __init__(self, redis: Redis, secret: str) -> None:
        self._redis, self._secret = redis, secret.encode()
        self._spares: dict[str, tuple[float, bytes]] = {}
        """Public answers that Redis could not take, so that an outage uses up no allowance."""

    async def get(
        self,
        key: str,
        fetch: Callable[[], Awaitable[bytes]],
        *,
        owner: str | None,
        keep: timedelta,
        seconds: float,
    ) -> bytes:
        """With no owner, it is everyone's. `seconds` is the longest that `fetch` can take."""
        if not keep:
            return await fetch()
        digest = hmac.new(self._secret, key.encode(errors="replace"), "sha256").hexdigest()
        name = f"crosspoll:outside:v1.{digest}" + (f":{owner}" if owner else "")
        until, spare = self._spares.get(name, (0, b""))
        if until > asyncio.get_running_loop().time():
            return spare
        claim = _CLAIM + secrets.token_bytes(8)
        try:
            kept = await self._await_or_claim(name, claim, seconds)
        except (RedisError, OSError):
            return self._spare(name, await fetch(), keep) if owner is None else await fetch()
        if kept is not None:
            return kept
        try:
            value = await fetch()
            if len(value) <= MAX_BYTES:
                with suppress(RedisError, OSError):
                    # Only over the claim: if that has gone, its owner may have been erased.
                    await self._redis.set(name, value, px=keep, xx=True)
            return value
        finally:
            with suppress(RedisError, OSError):
                await self._redis.eval(_RELEASE, 1, name, claim)

    async def _await_or_claim(self, name: str, claim: bytes, seconds: float) -> bytes | None:
        while not await self._redis.set(name, claim, nx=True, px=timedelta(seconds=seconds)):
            value = await self._redis.get(name)
            if isinstance(value, bytes) and not value.startswith(_CLAIM):
                return value
            await asyncio.sleep(_POLL_SECONDS)
        return None

    def _spare(self, name: str, value: bytes, keep: timedelta) -> bytes:
        self._spares[name] = asyncio.get_running_loop().time() + keep.total_seconds(), value
        if len(self._spares) > _SPARES:
            del self._spares[next(iter(self._spares))]
        return value
