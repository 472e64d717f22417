"""A service: its rules, wired to the adapters that do its I/O."""

from collections.abc import Awaitable, Callable, Collection, Coroutine
from dataclasses import dataclass
from typing import Generic, Protocol

from fastapi import FastAPI

from crosspoll_common.rules import Job, Rules, S
from crosspoll_common.users import User
from crosspoll_events.envelope import Envelope, Event

SERVICES = (
    "collector",
    "predictor",
    "safety",
    "router",
    "feedback",
    "preferences",
    "dpo_exporter",
    "analyst",
    "knowledge",
    "domain_pack",
    "learning_scheduler",
    "gateway",
)
"""Each is the package `crosspoll_<name>`, whose `wiring.service` builds it."""


class Counters(Protocol[S]):
    """A part of the state that is kept outside the state's row."""

    async def load(self, users: Collection[User[S]]) -> None: ...

    async def save(self, users: Collection[User[S]]) -> None: ...


@dataclass(frozen=True)
class Worker:
    run: Callable[[str, Job], Awaitable[Event]]
    """Takes the user and the job, and returns the result. If it raises, it is tried again."""
    deadline_seconds: float


@dataclass(frozen=True)
class Service(Generic[S]):
    rules: Rules[S]
    worker: Worker | None = None
    counters: Counters[S] | None = None
    observe: Callable[[Envelope], None] | None = None
    """Sees each event once it is committed, for metrics. A rebuild does not call it."""
    measure: Callable[[], Awaitable[None]] | None = None
    """Sets its gauges, when the metrics are asked for."""
    background: Callable[[], Coroutine[None, None, None]] | None = None
    """Runs for as long as the process does. It may log inputs, but not touch the state."""
    mount: Callable[[FastAPI], None] | None = None
    """Adds its HTTP routes."""


def package_of(rules: Rules[S]) -> str:
    """The package that holds the service's `migrations/`."""
    return rules.state.__module__.rpartition(".")[0]
