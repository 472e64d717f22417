"""What an executor is, and what it is given."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, Generic, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict

from crosspoll_common import plugins
from crosspoll_common.errors import Problem
from crosspoll_common.resources import Resources
from crosspoll_common.web import Web
from crosspoll_events.actions import Alarm
from crosspoll_events.channels import ChannelPaired
from crosspoll_events.predictions import Action

EXECUTOR_ENTRY_POINTS = "crosspoll.executors"


class Arguments(BaseModel):
    """They come from a plugin or a rule, so each is checked before anything runs."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class Occasion:
    user: str
    card_id: str
    """A card runs once, so this is a key for a service that can drop repeats."""
    now: datetime
    zone: ZoneInfo
    channels: Mapping[str, ChannelPaired]
    resources: Resources
    web: Web


@dataclass(frozen=True)
class Done:
    report: str
    """What happened, in a sentence for the person."""
    undo: Action | None = None
    alarm: Alarm | None = None
    cancels_alarm: str = ""


class OutcomeUnknown(Problem):
    """It may or may not have happened, as when a request was sent and no answer came."""


@dataclass(frozen=True)
class Executor(Generic[A]):
    summary: str
    arguments: type[A]
    run: Callable[[A, Occasion], Awaitable[Done]]
    """It has 30 seconds. It raises `Problem` if it surely did nothing."""
    safe_to_repeat: bool = False
    """If not, its start is logged first, and a crash leaves it as "outcome unknown"."""


def executor_names() -> list[str]:
    return plugins.installed(EXECUTOR_ENTRY_POINTS)


@cache
def load_executor(command: str) -> Executor[Any]:
    executor: Executor[Any] = plugins.load(EXECUTOR_ENTRY_POINTS, command, "command")
    return executor
