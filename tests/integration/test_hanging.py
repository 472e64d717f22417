"""What the jobs of all users share, and that calls which hang do not use it up."""

import asyncio
import socket
import threading
from contextlib import AsyncExitStack, aclosing

import pytest

from crosspoll_common import lookups
from crosspoll_common.errors import Problem
from crosspoll_common.web import Web, check_is_public
from crosspoll_common.workers import Slots
from crosspoll_events.knowledge import Holdings, HoldingsWanted
from crosspoll_llm.adapters.transport import http_client
from crosspoll_llm.endpoints import Endpoint
from tests.support.servers import eventually

MORE_THAN_A_POOL = 101
MORE_THAN_THE_LOOPS_THREADS = 33


async def occupy(slots, inside, name):
    async with slots.take():
        inside.append(name)
        await asyncio.Event().wait()


async def test_slow_jobs_make_way_until_there_is_no_more_room_for_them():
    slots, inside = Slots(quick=1, slow=2, slow_after_seconds=0.001), []
    jobs = [asyncio.create_task(occupy(slots, inside, name)) for name in "abcde"]
    await eventually(lambda: len(inside) >= 3)
    await asyncio.sleep(0.02)
    assert inside == ["a", "b", "c"]

    jobs[0].cancel()
    await eventually(lambda: len(inside) >= 4)
    await asyncio.sleep(0.02)
    assert inside == ["a", "b", "c", "d"]
    for job in jobs:
        job.cancel()


async def test_quick_jobs_keep_to_their_slots():
    slots, inside = Slots(quick=2, slow=9, slow_after_seconds=3_600), []
    jobs = [asyncio.create_task(occupy(slots, inside, name)) for name in "abcd"]
    await asyncio.sleep(0)
    jobs[0].cancel()
    await eventually(lambda: len(inside) >= 3)
    assert inside == ["a", "b", "c"]
    for job in jobs:
        job.cancel()


@pytest.mark.parametrize("of", ["a user's address", "a model"])
async def test_a_call_gets_through_while_many_others_hang(of):
    hung = []

    async def respond(reader, writer):
        if b"/hang" in await reader.readuntil(b"\r\n\r\n"):
            hung.append(writer)
            await reader.read()
        else:
            writer.write(b"HTTP/1.1 204 No Content\r\n\r\n")
        writer.close()

    async with AsyncExitStack() as stack:
        server = await stack.enter_async_context(await asyncio.start_server(respond, "127.0.0.1"))
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        if of == "a model":
            client = await stack.enter_async_context(http_client(Endpoint("ollama", url, False)))
        else:
            client = (await stack.enter_async_context(aclosing(Web()))).client(allow_private=True)
        calls = [
            asyncio.create_task(client.get(f"{url}/hang", timeout=None))
            for _ in range(MORE_THAN_A_POOL)
        ]
        await eventually(lambda: len(hung) == MORE_THAN_A_POOL)
        assert (await client.get(url, timeout=None)).status_code == 204
        for writer in hung:
            writer.close()
        await asyncio.gather(*calls, return_exceptions=True)


async def test_names_that_never_resolve_leave_the_loop_its_threads(monkeypatch):
    asked, over = [], threading.Event()

    def silent(host, *_, **__):
        asked.append(host)
        over.wait()
        raise socket.gaierror

    monkeypatch.setattr("socket.getaddrinfo", silent)
    checks = [check_is_public("https://feed.invalid") for _ in range(MORE_THAN_THE_LOOPS_THREADS)]
    waiting = asyncio.gather(*checks, return_exceptions=True)
    try:
        await eventually(lambda: len(asked) == MORE_THAN_THE_LOOPS_THREADS)
        assert await asyncio.to_thread(len, asked) == MORE_THAN_THE_LOOPS_THREADS
    finally:
        over.set()
    assert all(isinstance(each, Problem) for each in await waiting)


def ask(nats):
    wanted = HoldingsWanted(user="ana")
    return lookups.look_up(nats, "held", wanted, Holdings, seconds=60, of="a", wait_for_it=True)


async def test_a_look_up_is_put_again_when_the_replica_that_took_it_dies(resources, monkeypatch):
    monkeypatch.setattr(lookups, "SILENCE_SECONDS", 0.05)
    nats, taken = resources.log.nats, []

    async def answer(wanted):
        taken.append(wanted)
        return Holdings()

    dying = await nats.subscribe("held", queue="crosspoll")
    asking = asyncio.create_task(ask(nats))
    await dying.next_msg(60)
    await dying.unsubscribe()
    heir = asyncio.create_task(lookups.serve(nats, "held", HoldingsWanted, answer))
    assert await asking == Holdings()
    assert taken[0].user == "ana"
    heir.cancel()


async def test_a_replica_at_work_says_so_only_to_those_who_listen_for_it(resources, monkeypatch):
    monkeypatch.setattr(lookups, "PULSE_SECONDS", 0.001)
    nats, done = resources.log.nats, asyncio.Event()

    async def answer(_):
        await done.wait()
        return Holdings()

    serving = asyncio.create_task(lookups.serve(nats, "held", HoldingsWanted, answer))
    replies = await nats.subscribe("_INBOX.>")
    wanted = HoldingsWanted(user="ana")
    plain = lookups.look_up(nats, "held", wanted, Holdings, seconds=60, of="a")
    asking = asyncio.gather(plain, ask(nats))
    assert [(await replies.next_msg(60)).data for _ in range(3)] == [b"{}"] * 3
    done.set()
    assert await asking == [Holdings(), Holdings()]
    serving.cancel()


async def test_a_look_up_gives_up_on_a_service_that_stays_away(resources, monkeypatch):
    monkeypatch.setattr(lookups, "START_SECONDS", 0)
    with pytest.raises(Problem, match="did not answer"):
        await ask(resources.log.nats)
