"""What the stack costs once it has worked: CPU while idle, and memory, together and apart."""

import secrets
import time
from contextlib import ExitStack, contextmanager

import psutil

from crosspoll_cli.stack import LocalStack
from crosspoll_client import Client
from crosspoll_common import clock
from crosspoll_common.service import SERVICES
from tests.bench import history, questions
from tests.bench.feeds import Feeds
from tests.bench.hosting import LEAD, meetings_at, up
from tests.bench.measure import Ceiling, cpu_seconds, megabytes
from tests.support.stack import wait_for

IDLE_SECONDS = 60
HAS_MODELS = "knowledge"


def run(folder, options):
    seconds = max(10, IDLE_SECONDS * options.scale)
    with Feeds(clock.now()) as feeds, questions.surroundings() as variables:
        with up(folder, **variables) as stack, stack.client() as client:
            process = psutil.Process(stack.up.process.pid)
            fresh = megabytes(process)
            _work(client, feeds)
            time.sleep(seconds / 4)
            before = cpu_seconds(process)
            time.sleep(seconds)
            idle, loaded = (cpu_seconds(process) - before) / seconds, megabytes(process)
        with _apart(folder / "apart", variables) as (client, processes):
            _work(client, feeds)
            alone = {name: each.memory_info().rss / 1e6 for name, each in processes.items()}
    print(f"`up` and its servers: {fresh:.0f} MB at the start, {loaded:.0f} MB with the models")
    print("Apart:", ", ".join(f"{name} {size:.0f} MB" for name, size in alone.items()))
    del alone[HAS_MODELS]
    return [
        Ceiling("CPU of the idle stack", [idle * 100], 3, "%"),
        Ceiling("memory of `up`, with its servers and models", [loaded], 1_200, " MB"),
        Ceiling("memory of a service without models", list(alone.values()), 150, " MB"),
    ]


def _work(client, feeds):
    """Much is imported only when it is first needed, so an unused service would look small."""
    client.change_settings(questions.SETTINGS | {"prediction.model": "claude-haiku"})
    assert not any(model.problem for model in client.check_models())
    client.add_source(url=f"{feeds.url}/0.ics")
    history.teach(client, history.USUAL_DAYS)
    assert questions.ask(client, "complex", questions.TOWNS[0]).answer.method == "model"
    client.push(meetings_at({"Review": clock.now() + LEAD / 2}, LEAD))
    for card in wait_for(client.cards):
        client.answer(card.id, "accept")


@contextmanager
def _apart(folder, variables):
    """Each service in a process of its own, as on Kubernetes."""
    token = secrets.token_hex(16)
    with LocalStack(folder) as servers, ExitStack() as cleanup:
        shell = up(
            folder,
            CROSSPOLL_NATS_URL=servers.addresses.nats_url,
            CROSSPOLL_POSTGRES_URL=servers.addresses.postgres_url,
            CROSSPOLL_REDIS_URL=servers.addresses.redis_url,
            CROSSPOLL_SECRET_KEY=secrets.token_hex(32),
            CROSSPOLL_OWNER_TOKEN=token,
            **variables,
        )
        urls, processes = {}, {}
        for name in SERVICES:
            service = shell.spawn("serve", name, "--port", 0)
            cleanup.callback(service.stop)
            urls[name] = service.wait_for_line("ready http").split()[1]
            processes[name] = psutil.Process(service.process.pid)
        with Client(urls["gateway"], token) as client:
            yield client, processes
