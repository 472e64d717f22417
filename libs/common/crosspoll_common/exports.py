"""The log as JSON lines: each event as it was written, with its `sequence`."""

import base64
import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import AwareDatetime, BaseModel
from pydantic_core import from_json

from crosspoll_common.records import Record


@dataclass(frozen=True)
class Selection:
    user: str | None = None
    types: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    correlation: str | None = None

    def has(self, event: dict[str, Any]) -> bool:
        return (
            self.user in (None, event["user"])
            and (not self.types or event["type"] in self.types)
            and self.correlation in (None, event.get("correlationId"))
            and (not (self.since or self.until) or self._in_time(event))
        )

    def _in_time(self, event: dict[str, Any]) -> bool:
        try:
            time = _Timed.model_validate(event).time
        except ValueError:
            return False
        return (self.since or time) <= time and (self.until is None or time < self.until)


class _Timed(BaseModel):
    time: AwareDatetime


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


def time_of(record: Record) -> datetime | None:
    """Of an event of any type or version. None if it is no event."""
    try:
        return _Timed.model_validate_json(record.body).time
    except ValueError:
        return None


def as_line(event: dict[str, Any]) -> bytes:
    # In ASCII, so that no reader mistakes a Unicode separator for the end of the line.
    return json.dumps(event, separators=(",", ":")).encode()
