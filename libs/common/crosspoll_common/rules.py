"""The pure half of a service: what it remembers, decides, shows and wants done."""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict
from pydantic_core import from_json

from crosspoll_common.projection import Change, Table
from crosspoll_events.envelope import Envelope, Event, Firing, Origin
from crosspoll_events.model import Model
from crosspoll_events.runtime import HistoryExpired


class State(BaseModel):
    """What one service remembers about one user. Only `evolve` changes it.

    It is stored as JSON and must come back the same, so use lists and dicts, never sets.
    """

    model_config = ConfigDict(defer_build=True)
    version: ClassVar[int] = 1

    @classmethod
    def upcast(cls, data: dict[str, Any], version: int) -> dict[str, Any]:
        """Rewrite the JSON of `version` as that of the next. A new field needs only a default."""
        raise NotImplementedError(f"{cls.__name__} cannot be read at version {version}")

    @classmethod
    def load(cls, text: str, version: int) -> Self:
        if version > cls.version:
            raise ValueError(f"{cls.__name__} version {version} is from a newer release")
        if version == cls.version:
            return cls.model_validate_json(text)
        data = from_json(text)
        for old in range(version, cls.version):
            data = cls.upcast(data, old)
        return cls.model_validate(data)

    def dump(self) -> str:
        return self.model_dump_json(exclude_none=True)


S = TypeVar("S", bound=State)


@dataclass(frozen=True, slots=True)
class Job:
    """Slow work. It runs, again after a crash if need be, until its result leaves it out."""

    key: str
    origin: Origin
    request: Model


@dataclass(frozen=True)
class Timer(Generic[S]):
    """One timer for each user, derived from the state, so that missed ticks collapse."""

    fires: type[Firing]
    due: Callable[[S], datetime | None]
    settle: timedelta = timedelta(0)
    """After a sleep or an outage, how long to wait for the sources to be read again."""


def _nothing(*_: object) -> tuple[()]:
    return ()


@dataclass(frozen=True)
class Rules(Generic[S]):
    """No function here does I/O or reads a clock.

    For each event that it `consumes`, the runtime calls `evolve`, then `decide`, then `evolve`
    on each decision. A rebuild takes the decisions from the log and never calls `decide`. Old
    events expire, so `evolve` must accept an event whose predecessors it has not seen.
    """

    name: str
    state: type[S]
    consumes: Set[type[Event]]
    evolve: Callable[[S, Envelope], None]
    decide: Callable[[S, Envelope, datetime], Iterable[Event]] = _nothing
    emits: Set[type[Event]] = frozenset()
    tables: tuple[Table, ...] = ()
    project: Callable[[Envelope], Iterable[Change]] = _nothing
    timer: Timer[S] | None = None
    forget: Callable[[S, HistoryExpired], object] = _nothing
    """Drops what is past its retention, if the state could hold on to any."""
    jobs: Callable[[S], Iterable[Job]] = _nothing
