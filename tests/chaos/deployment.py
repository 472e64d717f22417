"""The servers, and replicas of every service as processes of their own."""

import asyncio
import secrets
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import asyncpg
from redis import Redis

from crosspoll_cli.stack import LocalStack, ports
from crosspoll_client import Client, Unreachable
from crosspoll_common.service import SERVICES
from crosspoll_events.subjects import PARTITIONS, partition_of
from tests.chaos.cluster import NODES, NatsCluster, free_ports
from tests.chaos.names import EVERYONE, MOVES
from tests.chaos.processes import Process
from tests.chaos.surroundings import Surroundings
from tests.support.markets import FakeMarkets
from tests.support.stack import COMMAND

LEASE_SECONDS = 3
PATIENCE_SECONDS = 240
LONGEST_PAUSE_SECONDS = 1
MEMORY = Path("/dev/shm")
APART = tuple((name,) for name in SERVICES)
IN_THREE = tuple(SERVICES[first::3] for first in range(3))
TOGETHER = (SERVICES,)


class Broken(Exception):
    """A promise failed that is watched during the run, and not read from the log afterwards."""


class Replica(Process):
    def __init__(self, name, services, program, port, folder, variables, forked):
        own = {"CROSSPOLL_INSTANCE": name, "CROSSPOLL_PORT": str(port)}
        command = [*program, "serve", *services]
        super().__init__(name, command, folder, variables | own, forked=forked)
        self.services, self.port, self.url = services, port, f"http://{ports.HOST}:{port}"

    def is_working(self):
        request = b"GET /health/deep HTTP/1.0\r\n\r\n"
        return b" 200 " in ports.exchange(self.port, request)


class Deployment:
    def __init__(self, folder, nats, servers, cleanup, *, without, forked):
        self.nats, self.servers, self.replicas = nats, servers, []
        self.operator_token = secrets.token_hex(16)
        self._folder, self._cleanup, self._added = folder, cleanup, Counter()
        self.surroundings = cleanup.enter_context(Surroundings())
        markets = cleanup.enter_context(FakeMarkets())
        for ticker, percent in MOVES.items():
            markets.move(ticker, percent)
        self._forked = forked and not without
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
            "CROSSPOLL_EMBEDDING_MODEL": "off",  # Or each start would load torch.
            "CROSSPOLL_RANKING_MODEL": "off",
            "CROSSPOLL_ENTAILMENT_MODEL": "off",
            **self.surroundings.variables(EVERYONE),
            **markets.env,
        }

    @property
    def gateways(self):
        return [replica.url for replica in self.replicas if "gateway" in replica.services]

    def add(self, services):
        self._added[services] += 1
        name = f"{services[0]}{'-and-others' if services[1:] else ''}-{self._added[services]}"
        [port] = free_ports(1, avoid=[*self.nats.ports, *(r.port for r in self.replicas)])
        replica = Replica(
            name, services, self._program, port, self._folder, self._variables, self._forked
        )
        self._cleanup.callback(replica.kill)
        self.replicas.append(replica)
        replica.start()
        return replica

    def until(self, what, condition):
        """Wait for something true, and return it. No process may fall over meanwhile.

        Asking costs the deployment too, so the slower it is, the less often it is asked.
        """
        began = time.monotonic()
        while (waited := time.monotonic() - began) < PATIENCE_SECONDS:
            for process in (*self.replicas, *self.nats.nodes.values()):
                if process.has_crashed:
                    raise Broken(f"{process.name} ended by itself; see {process.log.name}")
            if result := condition():
                return result
            time.sleep(min(0.1 + waited / 10, LONGEST_PAUSE_SECONDS))
        raise Broken(f"waited {PATIENCE_SECONDS} s in vain until {what}")

    def until_whole(self):
        for replica in self.replicas:
            self.until(f"{replica.name} has its share", lambda r=replica: self._has_share(r))
            self.until(f"{replica.name} is working", replica.is_working)

    def owners(self, services):
        """For each service, how many partitions each replica is down for, lease run out or not."""
        query = " UNION ALL ".join(f"SELECT '{s}', owner FROM {s}.partitions" for s in services)
        owners = {service: Counter() for service in services}
        with suppress(
            OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError
        ):
            for service, owner in self.sql(query):
                owners[service][owner] += 1
        return owners.values()

    def owner_of(self, service, user):
        query = f"SELECT owner FROM {service}.partitions WHERE number = {partition_of(user)}"
        name = self.until(f"{service} serves {user}", lambda: self.sql(query)[0]["owner"])
        return next(replica for replica in self.replicas if replica.name == name)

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
        return all(each[replica.name] in fair for each in self.owners(replica.services))


def new_folder():
    """In memory if there is room. Only processes crash here, so a slow disk would prove nothing."""
    roomy = MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 2**31
    return Path(tempfile.mkdtemp(prefix="crosspoll-chaos-", dir=MEMORY if roomy else None))


@contextmanager
def deployed(folder, layout=APART, replicas=2, without=None, forked=False):
    """Everything starts at the same moment, as after a power cut, and is killed at the end."""
    with ExitStack() as cleanup:
        nats = NatsCluster(folder)
        servers = cleanup.enter_context(LocalStack(folder / "servers", nats_url=nats.url))
        for node in nats.nodes.values():
            cleanup.callback(node.kill)
            node.start()
        deployment = Deployment(folder, nats, servers, cleanup, without=without, forked=forked)
        for services in layout * replicas:
            deployment.add(services)
        yield deployment
