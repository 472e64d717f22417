"""The owner's conversations with OpenClaw, from its state folder or from its gateway."""

import asyncio
import re
from datetime import timedelta
from typing import Self

from pydantic import SecretStr, field_validator, model_validator

from crosspoll_collector.connectors import Connector, Errand, Options, Reading
from crosspoll_collector.connectors.openclaw import folder, gateway
from crosspoll_collector.connectors.openclaw.turns import MOST_MESSAGES, Scope
from crosspoll_common.errors import Problem

HISTORY = timedelta(days=30)
CLOCK_SKEW = timedelta(minutes=5)


class OpenClawOptions(Options):
    folder: str = ""
    """OpenClaw's state folder, if it is not in one of the usual places."""
    url: str = ""
    """The gateway, such as http://127.0.0.1:18789, to read in place of a folder."""
    token: SecretStr | None = None
    """The gateway's token. Only with url."""
    sessions: str = ""
    """The keys of your own conversations, with commas between, if not agent:main:main."""

    @field_validator("folder")
    @classmethod
    def _from_the_root(cls, path: str) -> str:
        if path and not path.startswith(("/", "~")):
            raise ValueError("give the whole path, such as ~/.openclaw")
        return path.rstrip("/") or path

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        return url and gateway.address_of(url)

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if self.url and self.folder:
            raise ValueError("Give folder or url, not both")
        if bool(self.url) != bool(self.token):
            raise ValueError("The gateway needs both url=ADDRESS and token=TOKEN")
        if self.token and not re.fullmatch("[ -~]+", self.token.get_secret_value()):
            raise ValueError("The token holds a character that no token has. Copy it again")
        return self


async def read(options: OpenClawOptions, errand: Errand) -> Reading:
    keys = tuple(sorted(set(options.sessions.replace(",", " ").split())))
    scope = Scope(errand.now - HISTORY, errand.now + CLOCK_SKEW, keys)
    if options.token:
        found = await gateway.read(errand.web, options.url, options.token, scope)
    elif errand.may_use_host:
        found = await asyncio.to_thread(folder.read, options.folder, scope)
    else:
        raise Problem(
            "This account may not read the server's files. "
            "Give the OpenClaw gateway's url and token instead."
        )
    distinct = {message.id: message for message in found.messages}.values()
    return Reading(
        kind="conversation",
        name="OpenClaw",
        messages=tuple(sorted(distinct, key=lambda message: message.time)[-MOST_MESSAGES:]),
        warnings=tuple(sorted(found.warnings)),
    )


CONNECTOR = Connector(
    summary="Your conversations with OpenClaw (Clawdbot)",
    options=OpenClawOptions,
    read=read,
    identity=lambda options: options.url or options.folder,
)
