"""NATS request/reply whose answer is a series of reports, for work that shows its progress."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, suppress
from typing import Any

import nats.errors
import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg

from crosspoll_common.batch import BadEvent
from crosspoll_common.errors import Problem
from crosspoll_common.failures import describe

logger = structlog.get_logger()

Report = dict[str, Any]

PULSE_SECONDS = 2
SILENCE_SECONDS = 30


async def answer(client: Client, subject: str, work: Callable[[], Any]) -> None:
    """Serve `subject` until cancelled. `work` returns an async generator of reports."""

    async def respond(request: Msg) -> None:
        async def send(message: Report) -> None:
            with suppress(nats.errors.Error):  # The one who asked will time out.
                await client.publish(request.reply, json.dumps(message).encode())

        async def pulse() -> None:
            while True:
                await send({})
                await asyncio.sleep(PULSE_SECONDS)

        alive = asyncio.create_task(pulse())
        try:
            async with aclosing(work()) as reports:
                async for report in reports:
                    await send({"report": report})
            await send({"done": True})
        except Exception as error:
            known = isinstance(error, Problem | BadEvent)
            logger.warning("request failed", subject=subject, error=describe(error))
            await send({"problem": str(error) if known else f"It failed: {describe(error)}."})
        finally:
            alive.cancel()

    subscription = await client.subscribe(subject, queue="crosspoll")
    async with asyncio.TaskGroup() as group:
        async for request in subscription.messages:
            group.create_task(respond(request))


async def ask(client: Client, subject: str, *, absent: str) -> AsyncIterator[Report]:
    """The reports that `answer` sends. If nobody is there, raises a Problem that says `absent`."""
    inbox = await client.subscribe(client.new_inbox())
    try:
        await client.publish(subject, reply=inbox.subject)
        while True:
            message = json.loads((await inbox.next_msg(SILENCE_SECONDS)).data or b"null")
            match message:
                case None:  # The server's own "no responders".
                    raise Problem(absent)
                case {"problem": problem}:
                    raise Problem(problem)
                case {"report": report}:
                    yield report
                case {"done": True}:
                    return
    except (nats.errors.TimeoutError, nats.errors.NoRespondersError):
        raise Problem(absent) from None
    finally:
        await inbox.unsubscribe()


async def is_answered(client: Client, subject: str) -> bool:
    try:
        await client.request(subject, timeout=SILENCE_SECONDS)
    except nats.errors.NoRespondersError:
        return False
    return True
