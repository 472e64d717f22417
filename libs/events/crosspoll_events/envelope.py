"""What every event has in common, and how it is written to the log and read back."""

import json
from collections.abc import Callable
from datetime import datetime
from enum import StrEnum
from functools import cache
from typing import Any, ClassVar, Generic
from uuid import UUID, uuid4, uuid5

from pydantic import AwareDatetime, SerializeAsAny, ValidationError
from pydantic.alias_generators import to_snake
from typing_extensions import TypeVar

from crosspoll_events.model import Model

_NAMESPACE = UUID("5d1b7f0e-4c0a-4e55-9d0b-6b1f3c9a7e21")

EVENT_TYPES: dict[str, type["Event"]] = {}


class Retention(StrEnum):
    """How long an event is kept. The first four name a setting under `retention`."""

    CONTEXT = "context_frames_days"
    PREDICTIONS = "predictions_days"
    PATTERNS = "patterns_max_age_days"
    FEEDBACK = "feedback_days"
    UNTIL_SUPERSEDED = "until_superseded"
    FOREVER = "forever"


class Event(Model):
    """Something that happened. Defining a subclass registers it under its snake_case name."""

    name: ClassVar[str]
    retention: ClassVar[Retention]
    version: ClassVar[int] = 1

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if cls.__module__ == __name__:  # A base for events, not one itself.
            return
        if "retention" not in vars(cls):
            raise TypeError(f"{cls.__name__} must declare its retention")
        cls.name = to_snake(cls.__name__)
        if EVENT_TYPES.setdefault(cls.name, cls) is not cls:
            raise TypeError(f"there is already an event named {cls.name}")

    @classmethod
    def upcast(cls, data: dict[str, Any], version: int) -> dict[str, Any]:
        """Rewrite the JSON of `version` as that of the next. Override it when `version` rises."""
        raise NotImplementedError(f"{cls.name} cannot be read at version {version}")

    @property
    def part_of(self) -> str:
        """What it is erased with, if the person deletes that: a case, say, as `case:ID`."""
        return ""

    @property
    def deletes(self) -> tuple[str, ...]:
        """The earlier events that are part of these are to be erased, and then this one."""
        return ()


class Firing(Event):
    """A service's timer came due."""

    overslept: bool = False
    """It came due while the host was asleep, or the service down."""


class Cause(Model):
    """The event that led to this one. Only a rule's decision has more than an `id`."""

    id: str
    sequence: int | None = None
    """Where the service stood in the log when it decided. A rebuild applies the event there."""
    index: int | None = None
    """This is output `index` of `count`, from 1."""
    count: int | None = None


class Origin(Model):
    """Enough of an event for a later one to name it as its cause."""

    id: str
    correlation_id: str


E_co = TypeVar("E_co", bound=Event, covariant=True, default=Event)


class Envelope(Model, Generic[E_co]):
    id: str
    type: str
    version: int
    user: str
    time: AwareDatetime
    source: str
    """The service that wrote it."""
    correlation_id: str
    """The id of the input at the head of its causal chain."""
    cause: Cause | None = None
    data: SerializeAsAny[E_co]

    @property
    def origin(self) -> Origin:
        return Origin(id=self.id, correlation_id=self.correlation_id)

    @property
    def decided_at(self) -> tuple[int, int] | None:
        """Its place among its source's decisions, or None for an input or a result."""
        if (cause := self.cause) and (sequence := cause.sequence) and (index := cause.index):
            return sequence, index
        return None


class UnreadableEvent(Exception):
    """Says what is wrong without quoting the event, which may be personal."""


class EventFromTheFuture(UnreadableEvent):
    pass


def derived_id(*parts: object) -> str:
    """A UUID that is the same whenever it is derived from the same parts."""
    return str(uuid5(_NAMESPACE, "\x1f".join(map(str, parts))))


def new_input(
    data: Event, *, user: str, time: datetime, source: str, after: Origin | None = None
) -> Envelope:
    """Wrap an event that no rule decided: a request, a timer's firing or a worker's result."""
    event_id = str(uuid4())
    return Envelope(
        id=event_id,
        type=data.name,
        version=data.version,
        user=user,
        time=time,
        source=source,
        correlation_id=after.correlation_id if after else event_id,
        cause=Cause(id=after.id) if after else None,
        data=data,
    )


def encode(event: Envelope) -> bytes:
    return event.__pydantic_serializer__.to_json(event, exclude_none=True)


def decode(type_name: str, body: bytes) -> Envelope:
    """Read an event whose subject says it is a `type_name`, upcasting an old version."""
    try:
        parse, version = _parser_of(type_name)
        event = parse(body)
        if event.version == version and event.type == type_name:
            return event
    except ValidationError:
        pass
    return _decode_slowly(type_name, body)


@cache
def _parser_of(type_name: str) -> tuple[Callable[[bytes], Envelope], int]:
    envelope = _envelope_of(type_name)
    envelope.model_rebuild()
    return envelope.__pydantic_validator__.validate_json, EVENT_TYPES[type_name].version


def _envelope_of(type_name: str) -> type[Envelope]:
    if type_name not in EVENT_TYPES:
        raise UnreadableEvent("its type is unknown")
    return Envelope[EVENT_TYPES[type_name]]  # type: ignore[valid-type]


def _decode_slowly(type_name: str, body: bytes) -> Envelope:
    current = EVENT_TYPES[type_name]
    try:
        raw = json.loads(body)
        if raw["type"] != type_name:
            raise UnreadableEvent("its type is not its subject's")
        if raw["version"] > current.version:
            raise EventFromTheFuture(f"version {raw['version']} is from a newer release")
        for version in range(raw["version"], current.version):
            raw["data"] = current.upcast(raw["data"], version)
        event = _envelope_of(type_name).model_validate(raw | {"version": current.version})
        encode(event)  # `json` lets half of a surrogate pair through, which nothing can store.
        return event
    except ValidationError as error:
        first = error.errors()[0]  # Deeper than this, its location can quote a map's key.
        raise UnreadableEvent(f"{'.'.join(map(str, first['loc'][:2]))}: {first['type']}") from None
    except (ValueError, KeyError, TypeError, RecursionError, NotImplementedError):
        raise UnreadableEvent("it is not an event envelope in JSON") from None
