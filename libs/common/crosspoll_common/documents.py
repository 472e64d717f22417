"""Content too large for an event, in the JetStream object store. Events hold its hash."""

import base64
import hashlib
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple, Self

import nats.js.errors
from nats.js import api
from nats.js.client import JetStreamContext
from nats.js.object_store import ObjectStore

from crosspoll_common.errors import Problem
from crosspoll_common.log import patiently
from crosspoll_common.overwriting import overwrite

BUCKET = "DOCUMENTS"
STREAM = f"OBJ_{BUCKET}"
LARGEST_BYTES = 45 * 2**20
"""In base64 it must fit on a line of a backup."""


class Missing(Problem):
    pass


class Stored(NamedTuple):
    time: datetime
    user: str
    kind: str
    digest: str


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Documents:
    def __init__(self, jetstream: JetStreamContext, bucket: ObjectStore) -> None:
        self._jetstream, self._bucket = jetstream, bucket

    @classmethod
    async def open(cls, jetstream: JetStreamContext, replicas: int) -> Self:
        try:
            return cls(jetstream, await jetstream.object_store(BUCKET))
        except nats.js.errors.BucketNotFoundError:
            config = api.ObjectStoreConfig(replicas=replicas)
            return cls(jetstream, await jetstream.create_object_store(BUCKET, config=config))

    async def put(self, user: str, kind: str, content: bytes) -> str:
        digest = digest_of(content)
        name = f"{user}/{kind}/{digest}"
        try:  # Storing it over itself would purge the first copy, and leave that on the disk.
            await self._read(name)
        except Problem:
            await self._overwrite(name)
            await self._bucket.put(name, content)
        return digest

    async def get(self, user: str, kind: str, digest: str) -> bytes:
        return await patiently(lambda: self._read(f"{user}/{kind}/{digest}"))

    async def delete(self, user: str, kind: str, digest: str) -> None:
        await self._overwrite(f"{user}/{kind}/{digest}")

    async def erase(self, user: str) -> None:
        for stored in await self._list():
            if stored.name.startswith(f"{user}/"):
                await self._overwrite(stored.name)

    async def older(self, user: str, kind: str, before: datetime) -> list[str]:
        """The hashes of those that were stored before then."""
        return [
            stored.digest
            for stored in await self.listing()
            if (stored.user, stored.kind) == (user, kind) and stored.time < before
        ]

    async def listing(self) -> list[Stored]:
        return [
            Stored(datetime.fromisoformat(info.mtime or ""), *info.name.split("/"))
            for info in await self._list()
        ]

    async def all(self, of: str | None = None) -> AsyncIterator[tuple[str, str, bytes]]:
        """Everyone's, or one user's. Each with its user and its kind."""
        for stored in await self._list():
            user, kind, digest = stored.name.split("/")
            if of in (None, user):
                with suppress(Missing):  # It was deleted meanwhile.
                    yield user, kind, await self.get(user, kind, digest)

    async def _overwrite(self, name: str) -> None:
        """The client's own `delete` purges. The description goes last: it leads to the chunks."""
        with suppress(nats.js.errors.NotFoundError):
            stored = await self._bucket.get_info(name)
            await overwrite(self._jetstream, STREAM, f"$O.{BUCKET}.C.{stored.nuid}")
            description = f"$O.{BUCKET}.M.{base64.urlsafe_b64encode(name.encode()).decode()}"
            await overwrite(self._jetstream, STREAM, description)

    async def _read(self, name: str) -> bytes:
        """From the leader. The client's own `get` asks any replica, and may wait on it for ever."""
        try:
            stored = await self._bucket.get_info(name)
            subject, chunks, after = f"$O.{BUCKET}.C.{stored.nuid}", [], 0
            for _ in range(stored.chunks or 0):
                chunk = await self._jetstream.get_msg(STREAM, after + 1, subject, next=True)
                chunks.append(chunk.data or b"")
                after = chunk.seq or 0
        except nats.js.errors.NotFoundError:
            raise Missing("The uploaded copy is no longer stored. Upload it again.") from None
        content = b"".join(chunks)
        if not name.endswith(digest_of(content)):
            raise Problem("The uploaded copy is damaged. Upload it again.")
        return content

    async def _list(self) -> list[api.ObjectInfo]:
        try:
            return await self._bucket.list(ignore_deletes=True)
        except nats.js.errors.NotFoundError:
            return []
