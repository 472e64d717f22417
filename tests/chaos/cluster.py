"""Three NATS nodes on loopback, and a way to read their streams without the runtime."""

import asyncio
import secrets
import time
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import nats
import nats.errors
import nats.js.errors

from crosspoll_cli.stack import Cluster, NatsPasswords, nats_config, nats_server, ports
from tests.chaos.processes import Process

NODES = 3
PATIENCE_SECONDS = 180
REJOIN_PATIENCE_SECONDS = 20
MOST_RESTARTS = 5
READS_AT_ONCE = 200


class Message(NamedTuple):
    sequence: int
    subject: str
    time: datetime
    body: bytes


def free_ports(count, avoid=()):
    chosen = []
    while len(chosen) < count:
        chosen.append(ports.pick(avoid=[*avoid, *chosen]))
    return chosen


class NatsCluster:
    def __init__(self, folder):
        passwords = NatsPasswords(*(secrets.token_hex(12) for _ in range(3)))
        self.ports = free_ports(2 * NODES)
        clients, routes = self.ports[:NODES], self.ports[NODES:]
        self.url = ",".join(f"nats://svc:{passwords.svc}@{ports.HOST}:{port}" for port in clients)
        self.nodes = {}
        for number, (port, route) in enumerate(zip(clients, routes, strict=True), 1):
            name = f"nats-{number}"
            config = folder / f"{name}.conf"
            config.write_text(
                nats_config(
                    port=port,
                    store=folder / name,
                    passwords=passwords,
                    server_name=name,
                    cluster=Cluster(route, routes),
                )
            )
            self.nodes[name] = Process(name, [nats_server(), "--config", config], folder)

    def leader(self):
        """The node that leads the log, once there is one."""
        return self.nodes[self._group().leader]

    def until_in_step(self):
        """Returns the nodes that had to be restarted for that, as a failing probe would do.

        Now and then, nats-server 2.10.27 comes back from SIGKILL and never starts to catch up.
        """
        restarted = []
        for _ in range(MOST_RESTARTS + 1):
            give_up = time.monotonic() + REJOIN_PATIENCE_SECONDS
            while time.monotonic() < give_up:
                peers = self._group().replicas
                if all(peer.current for peer in peers):
                    return restarted
                time.sleep(0.25)
            for peer in peers:
                if peer.active > REJOIN_PATIENCE_SECONDS * 10**9 or not peer.active:  # Silent.
                    self.nodes[peer.name].kill()
                    self.nodes[peer.name].start()
                    restarted.append(peer.name)
        raise TimeoutError("a NATS node never caught up")

    def read(self, stream, *, after=0, last=None):
        """The stream as its leader has it: all after a sequence, or only the last few."""

        async def get(jetstream, sequence):
            with suppress(nats.js.errors.NotFoundError):  # A discarded document's are erased.
                return await jetstream.get_msg(stream, sequence)

        async def ask(jetstream):
            end = (await jetstream.stream_info(stream)).state.last_seq
            wanted = range(max(end - last, 0) + 1 if last else after + 1, end + 1)
            found = []
            for start in range(0, len(wanted), READS_AT_ONCE):
                some = wanted[start : start + READS_AT_ONCE]
                found += await asyncio.gather(*(get(jetstream, sequence) for sequence in some))
            return [Message(m.seq, m.subject, m.time, m.data) for m in found if m]

        return self._patiently(ask)

    def publish(self, subject_and_bodies):
        """With no message id, so that the server cannot tell a repeat."""

        async def send(jetstream):
            for subject, body in subject_and_bodies:
                await jetstream.publish(subject, body)

        self._patiently(send)

    def _group(self):
        async def ask(jetstream):
            group = (await jetstream.stream_info("EVENTS")).cluster
            if not (group.leader and any(peer.current for peer in group.replicas)):
                raise nats.errors.TimeoutError
            return group

        return self._patiently(ask)

    def _patiently(self, work):
        async def attempt():
            client = await nats.connect(self.url.split(","), error_cb=_ignore)
            try:
                return await work(client.jetstream())
            finally:
                await client.close()

        give_up = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return asyncio.run(attempt())
            except (OSError, nats.errors.Error):
                if time.monotonic() > give_up:
                    raise
                time.sleep(0.25)


async def _ignore(_error):
    """A node that is down is expected here, and the client would print a traceback for it."""
