"""Fills the log quickly. With an fsync for each event, that would take most of the run."""

import asyncio
import json
import subprocess
import time
from contextlib import contextmanager

from crosspoll_cli.stack import ports
from crosspoll_cli.stack.cache import silent
from crosspoll_cli.stack.nats_binary import nats_server
from crosspoll_common.resources import connect
from tests.support.servers import config_for

IN_FLIGHT = 2_000


def load(stack, events):
    """Publish to the stack's empty log. Returns the last sequence."""
    with _without_fsync(stack):
        return asyncio.run(_publish(config_for(stack.addresses), events))


async def _publish(config, events):
    async with connect(config) as resources:
        log = resources.log
        for number, event in enumerate(events, 1):
            if number % IN_FLIGHT:
                await log.nats.publish(event.subject, event.body, headers={"Nats-Msg-Id": event.id})
            else:
                await log.send(event)
        async with asyncio.timeout(60):
            while await log.last_sequence() < number:
                await asyncio.sleep(0.05)
        return number


@contextmanager
def _without_fsync(stack):
    """Another server stands in for the stack's, on the same port and the same files."""
    config = json.loads((stack.folder / "nats" / "nats.conf").read_text())
    del config["jetstream"]["sync_interval"]
    path = stack.folder / "nats" / "loading.conf"
    path.write_text(json.dumps(config))
    stack.stop("nats")
    command = [nats_server(silent), "--config", path]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            port = int(config["listen"].rpartition(":")[2])
            while server.poll() is None and not ports.exchange(port):
                time.sleep(0.02)
            yield
        finally:
            server.terminate()
    stack.start("nats")
