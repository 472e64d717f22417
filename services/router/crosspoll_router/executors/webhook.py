"""Calls a webhook that the person has paired. A card can name one, but never give an address."""

import asyncio
import json
from typing import Annotated

from pydantic import AfterValidator, Field, JsonValue

from crosspoll_common.errors import Problem
from crosspoll_common.web import BadAnswer
from crosspoll_events.envelope import derived_id
from crosspoll_events.subjects import NAME_PATTERN
from crosspoll_router.channels.refusals import checked
from crosspoll_router.channels.webhook import WebhookOptions, post
from crosspoll_router.executors.executor import Arguments, Done, Executor, Occasion, OutcomeUnknown

MAX_DATA_BYTES = 4_096
CALL_SECONDS = 20


def _bounded(data: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if len(json.dumps(data, allow_nan=False, ensure_ascii=False).encode()) > MAX_DATA_BYTES:
        raise ValueError(f"it is over {MAX_DATA_BYTES:,} bytes")
    return data


class WebhookCall(Arguments):
    channel: str = Field(default="webhook", pattern=NAME_PATTERN)
    """The name of one of your channels of the kind webhook."""
    data: Annotated[dict[str, JsonValue], AfterValidator(_bounded)] = Field(default_factory=dict)
    """A JSON object for it, of up to 4,096 bytes."""


async def call(arguments: WebhookCall, occasion: Occasion) -> Done:
    name, user, resources = arguments.channel, occasion.user, occasion.resources
    channel = occasion.channels.get(name)
    if not channel or channel.kind != "webhook":
        raise Problem(
            f"You have no webhook named {name}. "
            f"`crosspoll channel add webhook url=URL --name {name} --carries none` adds one."
        )
    options = WebhookOptions.unseal(channel.sealed_options, user, resources.secrets)
    allow_private = channel.trusted or resources.config.allow_private_sources
    web = occasion.web.client(allow_private=allow_private)
    message_id = derived_id("action", user, occasion.card_id)
    data = {"cardId": occasion.card_id, "arguments": arguments.data}
    try:
        async with asyncio.timeout(CALL_SECONDS):
            response = await post(web, options, message_id, "action.called", data)
    except (TimeoutError, BadAnswer):
        raise OutcomeUnknown(f"The webhook {name} gave no whole answer.") from None
    # A redirect can follow work that was done, and a server can fail half-way through it.
    if not (response.is_success or response.is_client_error):
        raise OutcomeUnknown(f"The webhook {name} answered {response.status_code}.")
    checked(response)
    return Done(f"The webhook {name} took the call.")


WEBHOOK = Executor("Calls a signed webhook that you have paired.", WebhookCall, call)
