"""Every place in which a running stack keeps anything."""

import asyncio
import base64
import json
from contextlib import suppress

import asyncpg
import nats
from redis import Redis

from crosspoll_cli.stack import saved_addresses

# Dead pages and the write-ahead log hold former rows until their space is reused.
NOT_SEARCHED = "postgres"
GONE = -2


class Contents(dict):
    """Each place, and all that it holds as lower-case text."""

    def holding(self, *words):
        return {place for place, text in self.items() for word in words if word.lower() in text}


class Stores:
    def __init__(self, stack):
        self.stack, self.addresses = stack, saved_addresses(stack.folder)

    def tables(self):
        """The rows of every table, in any schema."""

        async def read():
            connection = await asyncpg.connect(self.addresses.postgres_url)
            names = await connection.fetch(
                "SELECT relnamespace::regnamespace || '.' || relname FROM pg_class "
                "WHERE relkind IN ('r', 'p', 'm') "
                "AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema')"
            )
            dump = "SELECT coalesce(json_agg(t), '[]') FROM {} AS t"
            found = {name: await connection.fetchval(dump.format(name)) for (name,) in names}
            await connection.close()
            return {name: json.loads(rows) for name, rows in found.items()}

        return asyncio.run(read())

    def streams(self):
        """The subjects and consumers of every stream, buckets included."""

        async def read():
            client = await nats.connect(self.addresses.nats_url)
            jetstream, found = client.jetstream(), {}
            for name in [each.config.name for each in await jetstream.streams_info()]:
                subjects = (await jetstream.stream_info(name, ">")).state.subjects or ()
                consumers = await jetstream.consumers_info(name)
                found[name] = [*subjects, *(each.name for each in consumers)]
            await client.close()
            return found

        return asyncio.run(read())

    def keys(self):
        """Redis's, each with its value if that is a string."""
        with Redis.from_url(self.addresses.redis_url, decode_responses=True) as redis:
            keys = redis.keys()
            return dict(zip(keys, redis.mget(keys), strict=True))

    def lifetimes(self):
        """The seconds that each of Redis's keys has left, or -1 if it never expires."""
        with Redis.from_url(self.addresses.redis_url) as redis:
            return [left for key in redis.scan_iter() if (left := redis.ttl(key)) != GONE]

    def contents(self):
        found = {f"table {name}": json.dumps(rows) for name, rows in self.tables().items()}
        found |= {f"stream {name}": " ".join(names) for name, names in self.streams().items()}
        found |= {f"key {key}": f"{key} {value}" for key, value in self.keys().items()}
        with self.stack.client() as owner:
            for line in owner.stream("GET", "/backup"):
                place = f"backup {line.get('type') or line.get('kind', '').partition('-')[0]}"
                upload = base64.b64decode(line.get("content", "")).decode(errors="replace")
                found[place] = found.get(place, "") + json.dumps(line) + upload
        for path in self.stack.folder.rglob("*"):
            name = path.relative_to(self.stack.folder)
            if name.parts[0] != NOT_SEARCHED and path.is_file():
                with suppress(FileNotFoundError):
                    found[f"file {name}"] = path.read_bytes().decode(errors="replace")
        return Contents({place: text.lower() for place, text in found.items()})
