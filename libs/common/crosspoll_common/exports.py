"""The log as JSON lines: each event as it was written, with its `sequence`."""

import base64
import json
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from crosspoll_common.records import Record


def exported(record: Record) -> dict[str, Any]:
    """Bytes that are no event are kept too, so that an operator can see what was parked."""
    with suppress(ValueError):
        event = from_json(record.body, allow_inf_nan=False)
        if isinstance(event, dict) and (event.get("user"), event.get("type")) == (
            record.user,
            record.type,
        ):
            return {"sequence": record.sequence} | event | {"sequence": record.sequence}
    unreadable = base64.b64encode(record.body).decode()
    return {
        "sequence": record.sequence,
        "user": record.user,
        "type": record.type,
        "unreadable": unreadable,
    }


def as_line(event: dict[str, Any]) -> bytes:
    # In ASCII, so that no reader mistakes a Unicode separator for the end of the line.
    return json.dumps(event, separators=(",", ":")).encode()
