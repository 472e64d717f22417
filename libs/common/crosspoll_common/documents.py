"""Content too large for an event, in the JetStream object store. Events hold its hash."""

import hashlib
from collections.abc import AsyncIterator, Container
from datetime import datetime
from typing import Self

import nats.js.errors
from nats.js import api
from nats.js.client import JetStreamContext
from nats.js.object_store import ObjectStore

from crosspoll_common.errors import Problem

BUCKET = "DOCUMENTS"


class Documents:
    def __init__(self, bucket: ObjectStore) -> None:
        self._bucket = bucket

    @classmethod
    async def open(cls, jetstream: JetStreamContext, replicas: int) -> Self:
        try:
            return cls(await jetstream.object_store(BUCKET))
        except nats.js.errors.BucketNotFoundError:
            config = api.ObjectStoreConfig(replicas=replicas)
            return cls(await jetstream.create_object_store(BUCKET, config=config))

    async def put(self, user: str, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        await self._bucket.put(f"{user}/{digest}", content)
        return digest

    async def get(self, user: str, digest: str) -> bytes:
        try:
            return (await self._bucket.get(f"{user}/{digest}")).data or b""
        except nats.js.errors.NotFoundError:
            raise Problem("The uploaded copy is no longer stored. Upload it again.") from None

    async def all(self) -> AsyncIterator[tuple[str, bytes]]:
        for stored in await self._list():
            user, _, digest = stored.name.partition("/")
            yield user, await self.get(user, digest)

    async def prune(self, user: str, keep: Container[str], before: datetime) -> int:
        """Delete the user's other documents, unless they were stored since `before`."""
        unused = [
            stored.name
            for stored in await self._list()
            if stored.name.startswith(f"{user}/")
            and stored.name.partition("/")[2] not in keep
            and datetime.fromisoformat(stored.mtime or "") < before
        ]
        for name in unused:
            await self._bucket.delete(name)
        return len(unused)

    async def _list(self) -> list[api.ObjectInfo]:
        try:
            return await self._bucket.list(ignore_deletes=True)
        except nats.js.errors.NotFoundError:
            return []
