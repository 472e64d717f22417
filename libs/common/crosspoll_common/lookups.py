"""One question and one answer between two services, over NATS request/reply."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

import nats.errors
import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg

from crosspoll_common.errors import Problem
from crosspoll_common.failures import describe
from crosspoll_events.model import Model

logger = structlog.get_logger()

Q = TypeVar("Q", bound=Model)
A = TypeVar("A", bound=Model)

START_SECONDS = 10


async def serve(
    client: Client, subject: str, question: type[Q], answer: Callable[[Q], Awaitable[Model]]
) -> None:
    """Until cancelled. One of a service's replicas answers each question."""

    async def respond(request: Msg) -> None:
        try:
            found = await answer(question.model_validate_json(request.data))
            reply: object = {"answer": found.model_dump(mode="json")}
        except Problem as problem:
            reply = {"problem": str(problem)}
        except Exception as error:
            logger.warning("look-up failed", subject=subject, error=describe(error))
            reply = {"problem": f"It failed: {describe(error)}."}
        with suppress(nats.errors.Error):  # The one who asked will time out.
            await client.publish(request.reply, json.dumps(reply).encode())

    subscription = await client.subscribe(subject, queue="crosspoll")
    async with asyncio.TaskGroup() as group:
        async for request in subscription.messages:
            group.create_task(respond(request))


async def look_up(
    client: Client,
    subject: str,
    question: Model,
    answer: type[A],
    *,
    seconds: float,
    of: str,
    wait_for_it: bool = False,
) -> A:
    """Raises a `Problem`: that of the service named `of`, or that it did not answer.

    Work that resumes after a restart may be ahead of that service, and should `wait_for_it`.
    """
    body = question.model_dump_json().encode()
    try:
        reply = await _request(client, subject, body, seconds, START_SECONDS * wait_for_it)
    except nats.errors.Error:
        raise Problem(f"The {of} service did not answer. Is it running?") from None
    match json.loads(reply.data):
        case {"answer": found}:
            return answer.model_validate(found)
        case failure:
            raise Problem(failure["problem"])


async def _request(
    client: Client, subject: str, body: bytes, seconds: float, patience: float
) -> Msg:
    give_up = time.monotonic() + patience
    while True:
        try:
            return await client.request(subject, body, seconds)
        except nats.errors.NoRespondersError:
            if time.monotonic() >= give_up:
                raise
            await asyncio.sleep(0.25)
