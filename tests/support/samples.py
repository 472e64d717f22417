"""Valid instances of any event or wire model, built from its annotations and a seed.

They satisfy the types, not the rules: an `end` may come before its `start`.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta, timezone
from random import Random
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import AwareDatetime
from pydantic.fields import FieldInfo

from crosspoll_events import Envelope, Event
from crosspoll_events.envelope import Cause
from crosspoll_events.model import Model

M = TypeVar("M", bound=Model)
T = TypeVar("T")

Fill = Literal["full", "zero", "bare", "mixed"]
"""`full`: nothing is absent, empty or zero. `zero`: one of everything, each at its lowest value.
`bare`: all that can be is absent or empty. `mixed`: any of those, field by field."""

# In each of these, the first is the lowest.
_TEXTS = ("", "acc", "09:30", "23:59", "Stand-up", 'a "b" \\ \n\t', "Zoë 会议 🐝", "null", "12")
_INTS = (0, 1, 42, -7, 2**31, 2**53 + 1, 2**63 - 1)
_FLOATS = (0.0, 0.1, 1.0, -33.8688, 1 / 3, 1e-9, 1e21)
_JSON: tuple[Any, ...] = (None, True, "text", 3, -0.25, [], [1, None], {"a_b": {"cD": None}})
_OFFSETS = (UTC, timezone(timedelta(hours=5, minutes=45)), timezone(timedelta(hours=-8)))

# Text that the code relies on being more than text.
_BY_FIELD_NAME = {"timezone": ("UTC", "Europe/Berlin", "Asia/Kathmandu"), "user": ("a", "ada")}


def sample(model: type[M], seed: int = 0, fill: Fill = "full", **fields: Any) -> M:
    """The same arguments always give the same instance. `fields` are used as given."""
    return _Builder(Random(f"{model.__name__} {seed}"), fill).model(model, **fields)


def samples(model: type[M], mixed: int = 5) -> Iterator[M]:
    """The three extremes, then some mixtures."""
    for seed, fill in enumerate(_fills(mixed)):
        yield sample(model, seed, fill)


def sample_envelope(event: type[Event], seed: int = 0, fill: Fill = "full") -> Envelope:
    data = sample(event, seed, fill)
    cause = None if fill == "bare" else sample(Cause, seed, fill)
    known: dict[str, Any] = {"type": event.name, "version": event.version, "cause": cause}
    return _Builder(Random(f"{event.name} {seed}"), fill).model(Envelope, data=data, **known)


def sample_envelopes(event: type[Event], mixed: int = 5) -> Iterator[Envelope]:
    for seed, fill in enumerate(_fills(mixed)):
        yield sample_envelope(event, seed, fill)


def _fills(mixed: int) -> list[Fill]:
    mixtures: list[Fill] = ["mixed"] * mixed
    return ["full", "zero", "bare", *mixtures]


class _Builder:
    def __init__(self, random: Random, fill: Fill) -> None:
        self._random = random
        self._fill = fill

    def model(self, model: type[M], /, **given: Any) -> M:
        built = {
            name: self._field(name, info)
            for name, info in model.model_fields.items()
            if name not in given
        }
        return model(**built, **given)

    def _field(self, name: str, info: FieldInfo) -> Any:
        if name in _BY_FIELD_NAME:
            return self._pick(_BY_FIELD_NAME[name])
        return self._value(info.annotation, info.metadata)

    def _value(self, annotation: Any, limits: Sequence[Any] = ()) -> Any:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            return self._value(arguments[0], FieldInfo.from_annotation(annotation).metadata)
        if origin in (Union, UnionType) and arguments[1:] == (NoneType,):
            return self._value(arguments[0], limits) if self._size() else None
        if origin is tuple:
            return tuple(self._value(arguments[0]) for _ in range(self._size()))
        if origin is dict:
            return {
                self._value(arguments[0]): self._value(arguments[1]) for _ in range(self._size())
            }
        if origin is Literal:
            return self._random.choice(arguments)
        if annotation is AwareDatetime:
            return self._instant()
        if isinstance(annotation, type) and issubclass(annotation, Model):
            return self.model(annotation)
        return self._pick(_candidates(annotation, limits))

    def _size(self) -> int:
        return {"full": 2, "zero": 1, "bare": 0, "mixed": self._random.randrange(3)}[self._fill]

    def _pick(self, values: Sequence[T]) -> T:
        if self._fill in ("zero", "bare"):
            return values[0]
        return self._random.choice([v for v in values if v] if self._fill == "full" else values)

    def _instant(self) -> datetime:
        since_epoch = self._pick((0, 1_772_441_100, self._random.uniform(1.5e9, 2e9)))
        return datetime.fromtimestamp(since_epoch, self._random.choice(_OFFSETS))


def _candidates(annotation: Any, limits: Sequence[Any]) -> Sequence[Any]:
    def limit(name: str, default: Any) -> Any:
        return next((getattr(each, name) for each in limits if hasattr(each, name)), default)

    if annotation is Any:
        return _JSON
    if annotation is bool:
        return (False, True)
    if annotation is date:
        return (date(1970, 1, 1), date(2028, 2, 29))
    if annotation in (int, float):
        low, high = limit("ge", -(2**80)), limit("le", 2**80)
        return [min(max(value, low), high) for value in (_INTS if annotation is int else _FLOATS)]
    if annotation is str:
        lengths = range(limit("min_length", 0), limit("max_length", 100) + 1)
        pattern = limit("pattern", "")
        if texts := [text for text in _TEXTS if len(text) in lengths and re.search(pattern, text)]:
            return texts
    raise NotImplementedError(f"add samples of {annotation} within {limits} to {__name__}")
