"""A stand-in for a trained twin, since the usual tests run without the `train` extra."""

import asyncio
from contextlib import contextmanager, suppress
from datetime import timedelta
from threading import Thread

import nats

from crosspoll_cli import twin_serving
from crosspoll_cli.process import url_of
from crosspoll_cli.stack import saved_addresses
from crosspoll_common import clock
from crosspoll_common.documents import Documents
from crosspoll_common.host import listen_on
from crosspoll_common.records import Outgoing
from crosspoll_dpo_exporter.twin.speaking import Answer
from crosspoll_events.envelope import new_input
from crosspoll_events.training import ADAPTERS, TrainingRequested
from tests.e2e.test_operating import publish
from tests.support.stack import wait_for
from tests.unit.exporter.samples import trained

TOKEN = "a-token-for-this-test"


class Parrot:
    def __init__(self, says):
        self.says, self.asked = says, []

    def answer(self, question, _abandoned):
        self.asked.append(question)
        return Answer(self.says, 10, 2, finished=True)


def log(stack, person, data, age=timedelta(0)):
    event = Outgoing.of(new_input(data, user=person.name, time=clock.now() - age, source="test"))
    publish(stack, event.subject, event.body)


def in_the_store(stack, work):
    async def run():
        client = await nats.connect(saved_addresses(stack.folder).nats_url)
        try:
            return await work(await Documents.open(client.jetstream(), 1))
        finally:
            await client.close()

    return asyncio.run(run())


def kinds_stored(stack, person):
    return [s.kind for s in in_the_store(stack, Documents.listing) if s.user == person.name]


def promote(stack, person, weights):
    """A disabled user has no jobs, so this result is the run's first."""
    adapter = in_the_store(stack, lambda store: store.put(person.name, ADAPTERS, weights))
    with stack.client() as owner:
        owner.disable_user(person.name)
        log(stack, person, TrainingRequested())
        [queued] = wait_for(lambda: stack.events("training_queued", user=person.name))
        log(stack, person, trained(queued["id"], adapter))
        owner.enable_user(person.name)
    return wait_for(lambda: person.client.twin().current).adapter


@contextmanager
def serving(person, twin):
    """`twin serve`, with a stand-in for the model."""
    loop = asyncio.new_event_loop()

    def run():
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(task)

    with listen_on("127.0.0.1", 0) as listener:
        url = f"{url_of(listener)}/v1"
        server = twin_serving.TwinServer(person.client, url, TOKEN, lambda *_: twin)
        task, thread = loop.create_task(server.run(listener)), Thread(target=run)
        thread.start()
        try:
            wait_for(lambda: person.client.twin().served_at == url)
            yield thread
        finally:
            loop.call_soon_threadsafe(task.cancel)
            thread.join()
            loop.close()
