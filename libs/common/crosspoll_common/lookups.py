"""One question and one answer between two services, over NATS request/reply."""

import asyncio
import json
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
    client: Client, subject: str, question: Model, answer: type[A], *, seconds: float, of: str
) -> A:
    """Raises a `Problem`: that of the service named `of`, or that it did not answer."""
    try:
        reply = await client.request(subject, question.model_dump_json().encode(), seconds)
    except nats.errors.Error:
        raise Problem(f"The {of} service did not answer. Is it running?") from None
    match json.loads(reply.data):
        case {"answer": found}:
            return answer.model_validate(found)
        case failure:
            raise Problem(failure["problem"])
