"""The servers, and replicas of every service as processes of their own."""

import asyncio
import secrets
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import asyncpg
from redis import Redis

from crosspoll_cli.stack import LocalStack, ports
from crosspoll_client import Client, Unreachable
from crosspoll_common.service import SERVICES
from crosspoll_events.subjects import PARTITIONS
from tests.chaos.cluster import NODES, NatsCluster, free_ports
from tests.chaos.processes import Process
from tests.support.stack import COMMAND, wait_for

LEASE_SECONDS = 3
PATIENCE_SECONDS = 240
MEMORY = Path("/dev/shm")
APART = tuple((name,) for name in SERVICES)
IN_THREE = tuple(SERVICES[first::3] for first in range(3))
TOGETHER = (SERVICES,)


class Broken(Exception):
    """A promise failed that is watched during the run, and not read from the log afterwards."""


class Replica(Process):
    def __init__(self, name, services, program, port, folder, variables):
        own = {"CROSSPOLL_INSTANCE": name, "CROSSPOLL_PORT": str(port)}
        super().__init__(name, [*program, "serve", *services], folder, variables | own)
        self.services, self.port, self.url = services, port, f"http://{ports.HOST}:{port}"

    def is_working(self):
        request = b"GET /health/deep HTTP/1.0\r\n\r\n"
        return b" 200 " in ports.exchange(self.port, request)


class Deployment:
    def __init__(self, folder, nats, servers, without, cleanup):
        self.nats, self.servers, self.replicas = nats, servers, []
        self.operator_token = secrets.token_hex(16)
        self._folder, self._cleanup, self._added = folder, cleanup, Counter()
        unguarded = [sys.executable, "-m", "tests.chaos.unguarded", without]
        self._program = unguarded if without else [COMMAND]
        self._variables = {
            "CROSSPOLL_DATA": str(folder / "unused"),
            "CROSSPOLL_NATS_URL": nats.url,
            "CROSSPOLL_NATS_REPLICAS": str(NODES),
            "CROSSPOLL_POSTGRES_URL": servers.addresses.postgres_url,
            "CROSSPOLL_POSTGRES_POOL": "8",
            "CROSSPOLL_REDIS_URL": servers.addresses.redis_url,
            "CROSSPOLL_SECRET_KEY": secrets.token_hex(32),
            "CROSSPOLL_OWNER_TOKEN": self.operator_token,
            "CROSSPOLL_LEASE_SECONDS": str(LEASE_SECONDS),
            "CROSSPOLL_PACKS": "general",  # To choose among more, each replica would load torch.
        }

    @property
    def gateways(self):
        return [replica.url for replica in self.replicas if "gateway" in replica.services]

    def add(self, services):
        self._added[services] += 1
        name = f"{services[0]}{'-and-others' if services[1:] else ''}-{self._added[services]}"
        [port] = free_ports(1, avoid=[*self.nats.ports, *(r.port for r in self.replicas)])
        replica = Replica(name, services, self._program, port, self._folder, self._variables)
        self._cleanup.callback(replica.kill)
        self.replicas.append(replica)
        replica.start()
        return replica

    def until(self, what, condition):
        """Wait for something true, and return it. No process may fall over meanwhile."""

        def holds():
            for process in (*self.replicas, *self.nats.nodes.values()):
                if process.has_crashed:
                    raise Broken(f"{process.name} ended by itself; see {process.log.name}")
            return condition()

        try:
            return wait_for(holds, PATIENCE_SECONDS)
        except AssertionError:
            raise Broken(f"waited {PATIENCE_SECONDS} s in vain until {what}") from None

    def until_whole(self):
        for replica in self.replicas:
            self.until(f"{replica.name} has its share", lambda r=replica: self._has_share(r))
            self.until(f"{replica.name} is working", replica.is_working)

    def owners(self, service):
        """How many partitions each replica is down for, whether or not its lease has run out."""
        with suppress(
            OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError
        ):
            return Counter(
                owner for (owner,) in self.sql(f"SELECT owner FROM {service}.partitions")
            )
        return Counter()

    def operate(self, request):
        """What `request` gets from an operator's client, once it gets anything."""
        with Client(self.gateways[0], self.operator_token) as client:

            def attempt():
                with suppress(Unreachable):
                    return request(client)

            return self.until("an operator's request is answered", attempt)

    def sql(self, query, database=None):
        async def fetch():
            url = self.servers.addresses.postgres_url
            connection = await asyncpg.connect(url, database=database)
            try:
                return await connection.fetch(query)
            finally:
                await connection.close()

        return asyncio.run(fetch())

    def flush_redis(self):
        with Redis.from_url(self.servers.addresses.redis_url) as redis:
            redis.flushall()

    def _has_share(self, replica):
        peers = sum(other.services == replica.services for other in self.replicas)
        fair = (PARTITIONS // peers, -(-PARTITIONS // peers))
        return all(self.owners(service)[replica.name] in fair for service in replica.services)


def new_folder():
    """In memory if there is room. Only processes crash here, so a slow disk would prove nothing."""
    roomy = MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 2**31
    return Path(tempfile.mkdtemp(prefix="crosspoll-chaos-", dir=MEMORY if roomy else None))


@contextmanager
def deployed(folder, layout=APART, replicas=2, without=None):
    """Everything starts at the same moment, as after a power cut, and is killed at the end."""
    with ExitStack() as cleanup:
        nats = NatsCluster(folder)
        servers = cleanup.enter_context(LocalStack(folder / "servers", nats_url=nats.url))
        for node in nats.nodes.values():
            cleanup.callback(node.kill)
            node.start()
        deployment = Deployment(folder, nats, servers, without, cleanup)
        for services in layout * replicas:
            deployment.add(services)
        yield deployment
