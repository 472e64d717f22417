"""Which protobuf messages and fields the pydantic models amount to."""

import inspect
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import AwareDatetime
from pydantic.fields import FieldInfo

from crosspoll_common.errors import Problem
from crosspoll_events import Envelope, Event
from crosspoll_events.envelope import Cause
from crosspoll_events.model import Model, field_notes

from .catalogue import kept

STRUCT = "google.protobuf.Struct"
TIMESTAMP = "google.protobuf.Timestamp"
SCALARS: dict[object, str] = {str: "string", bool: "bool", int: "int64", float: "double"}


@dataclass(frozen=True)
class Type:
    element: str
    """The type itself, or that of a list's items or a map's values."""
    shape: Literal["single", "nullable", "list", "map"] = "single"
    choices: tuple[str, ...] = ()
    model: type[Model] | None = None


@dataclass(frozen=True)
class Field:
    name: str
    json_name: str
    type: Type
    comment: str = ""


@dataclass(frozen=True)
class Message:
    name: str
    module: str
    comment: str
    fields: tuple[Field, ...]


def messages_of(roots: Iterable[type[Model]]) -> list[Message]:
    """The messages for these models, for all that they contain, and for the events' envelopes."""
    messages = [_any_event()]
    pending: list[type[Model]] = [Cause, *roots]
    seen = set()
    while pending:
        if (model := pending.pop()) in seen:
            continue
        seen.add(model)
        message = _message(model)
        pending += [field.type.model for field in message.fields if field.type.model]
        messages += _event_messages(model, message) if issubclass(model, Event) else [message]

    by_name: dict[str, Message] = {}
    for message in messages:
        if (other := by_name.setdefault(message.name, message)) is not message:
            raise Problem(
                f"{other.module} and {message.module} both need a message called {message.name}. "
                "Rename one: all messages share a package, and an event X takes XEvent too."
            )
    return sorted(messages, key=lambda message: message.name)


def _message(model: type[Model]) -> Message:
    fields = tuple(_field(model, name, info) for name, info in model.model_fields.items())
    return Message(model.__name__, model.__module__, inspect.cleandoc(model.__doc__ or ""), fields)


def _event_messages(event: type[Event], payload: Message) -> list[Message]:
    facts = f"Type `{event.name}`, version {event.version}. Kept {kept(event.retention)}."
    fields = tuple(replace(field, comment="") for field in _envelope_fields(payload.name))
    about = f"A whole `{event.name}` line. AnyEvent describes the fields."
    return [
        replace(payload, comment=f"{payload.comment}\n\n{facts}".strip()),
        Message(f"{payload.name}Event", payload.module, about, fields),
    ]


def _any_event() -> Message:
    about = "A line of any type. Read `type`, then parse the line again as that type's message."
    return Message("AnyEvent", Envelope.__module__, about, tuple(_envelope_fields(STRUCT)))


def _envelope_fields(payload: str) -> Iterator[Field]:
    for name, info in Envelope.model_fields.items():
        if name == "data":
            yield Field(name, name, Type(payload))
        elif name == "version":
            # Protobuf prints an int64 as a string, and upcasting needs a number.
            yield replace(_field(Envelope, name, info), type=Type("int32"))
        else:
            yield _field(Envelope, name, info)
    yield Field("sequence", "sequence", Type("int64"), "Its place in the log. Only in an export.")


def _field(model: type[Model], name: str, info: FieldInfo) -> Field:
    if not (kind := _type(info.annotation)):
        raise Problem(
            f"{model.__name__}.{name}: {inspect.formatannotation(info.annotation)} has no "
            "protobuf form. Use str, bool, int, float, AwareDatetime, a Literal of strings, a "
            "Model or dict[str, Any]; or, for one of those, X | None, tuple[X, ...] or "
            "dict[str, X]."
        )
    comment = [field_notes(model).get(name, info.description or "")]
    if kind.choices:
        comment.append(f"Values: {', '.join(map(json.dumps, kind.choices))}.")
    if kind.shape == "nullable":
        comment.append("May be absent.")
    if info.default and type(info.default) in SCALARS:
        comment.append(f"If absent, it is {json.dumps(info.default)}.")
    return Field(name, info.serialization_alias or name, kind, "\n".join(filter(None, comment)))


def _type(annotation: Any) -> Type | None:
    if single := _single(annotation):
        return single
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType) and arguments[1:] == (NoneType,):
        return (inner := _single(arguments[0])) and replace(inner, shape="nullable")
    if origin is tuple and arguments[1:] == (...,):
        return (inner := _single(arguments[0])) and replace(inner, shape="list")
    if origin is dict and (key := _single(arguments[0])) and key.element == "string":
        return (inner := _single(arguments[1])) and replace(inner, shape="map")
    return None


def _single(annotation: Any) -> Type | None:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _single(arguments[0])
    if origin is Literal and all(isinstance(value, str) for value in arguments):
        return Type("string", choices=arguments)
    if origin is dict and arguments == (str, Any):
        return Type(STRUCT)
    if annotation is date:
        return Type("string")  # As 2026-06-01.
    if annotation is AwareDatetime:
        return Type(TIMESTAMP)
    if origin is None and isinstance(annotation, type) and issubclass(annotation, Model):
        return Type(annotation.__name__, model=annotation)
    return Type(SCALARS[annotation]) if annotation in SCALARS else None
