"""A backup is JSON lines: a header, every event, every document, and a line that counts them.

It holds neither projections, which the log gives back, nor the key.
"""

import base64
from collections.abc import AsyncGenerator
from typing import Literal

from pydantic import AwareDatetime

from crosspoll_common import clock
from crosspoll_common.exports import as_line, exported
from crosspoll_common.resources import Resources
from crosspoll_common.secrets import Secrets
from crosspoll_common.service import SERVICES
from crosspoll_events.model import Model
from crosspoll_events.subjects import event_filter


class Header(Model):
    crosspoll_backup: Literal[1] = 1
    """The version of this format."""
    made_at: AwareDatetime
    key_check: str
    marks: dict[str, dict[int, int]]


class Document(Model):
    document_of: str
    kind: str
    content: str
    """In base64."""


class Trailer(Model):
    events: int
    documents: int


def key_check(secrets: Secrets) -> str:
    return secrets.name("key check")


async def backup_lines(resources: Resources) -> AsyncGenerator[bytes, None]:
    """Consistent although services go on: it is what a power cut at one instant would leave."""
    log = resources.log
    marks = {service: await log.marks(service) for service in SERVICES}  # Never ahead of `end`.
    end = await log.last_sequence()
    header = Header(made_at=clock.now(), key_check=key_check(resources.secrets), marks=marks)
    yield header.model_dump_json().encode()
    events = documents = 0
    async for records in log.read([event_filter()], 0, end):
        events += len(records)
        yield b"\n".join(as_line(exported(record)) for record in records)
    async for user, kind, content in resources.documents.all():
        documents += 1
        document = Document(document_of=user, kind=kind, content=base64.b64encode(content).decode())
        yield document.model_dump_json().encode()
    yield Trailer(events=events, documents=documents).model_dump_json().encode()
