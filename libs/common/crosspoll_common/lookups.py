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

START_SECONDS = 10
PULSE_SECONDS = 1
SILENCE_SECONDS = 6
_ABSENCE_SECONDS = 0.25
_WANTS_PULSE = "Crosspoll-Pulse"
_PULSE = b"{}"


async def serve(
    client: Client, subject: str, question: type[Q], answer: Callable[[Q], Awaitable[Model]]
) -> None:
    """Until cancelled. One of a service's replicas answers each question."""

    async def pulse(request: Msg) -> None:
        while _WANTS_PULSE in (request.headers or ()):
            await asyncio.sleep(PULSE_SECONDS)
            with suppress(nats.errors.Error):
                await client.publish(request.reply, _PULSE)

    async def respond(request: Msg) -> None:
        alive = asyncio.create_task(pulse(request))
        try:
            found = await answer(question.model_validate_json(request.data))
            reply: object = {"answer": found.model_dump(mode="json")}
        except Problem as problem:
            reply = {"problem": str(problem)}
        except Exception as error:
            logger.warning("look-up failed", subject=subject, error=describe(error))
            reply = {"problem": f"It failed: {describe(error)}."}
        finally:
            alive.cancel()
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
    Then the question is also put again if the replica that took it dies.
    """
    body = question.model_dump_json().encode()
    try:
        if wait_for_it:
            async with asyncio.timeout(seconds):
                reply = await _insist(client, subject, body)
        else:
            reply = await client.request(subject, body, seconds)
    except (nats.errors.Error, TimeoutError):
        raise Problem(f"The {of} service did not answer. Is it running?") from None
    match json.loads(reply.data):
        case {"answer": found}:
            return answer.model_validate(found)
        case failure:
            raise Problem(failure["problem"])


async def _insist(client: Client, subject: str, body: bytes) -> Msg:
    """All tries share an inbox, so a replica that was only slow may still be first to answer."""
    inbox, absences = await client.subscribe(client.new_inbox()), 0
    try:
        while absences * _ABSENCE_SECONDS <= START_SECONDS:
            await client.publish(subject, body, inbox.subject, {_WANTS_PULSE: "1"})
            with suppress(nats.errors.TimeoutError):
                while (reply := await inbox.next_msg(SILENCE_SECONDS)).data == _PULSE:
                    continue
                if reply.data:
                    return reply
                absences += 1  # The server's own "no responders".
                await asyncio.sleep(_ABSENCE_SECONDS)
        raise nats.errors.NoRespondersError
    finally:
        with suppress(nats.errors.Error):
            await inbox.unsubscribe()
