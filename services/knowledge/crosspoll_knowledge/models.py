"""Local models, loaded when they are first needed and run off the event loop."""

import asyncio
import ctypes
import gc
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from threading import Lock, Thread
from typing import Generic, TypeVar

import structlog
from prometheus_client import Gauge

from crosspoll_common import providers
from crosspoll_common.errors import Problem

logger = structlog.get_logger()

M = TypeVar("M")
T = TypeVar("T")
R = TypeVar("R")

LOADED = Gauge("crosspoll_local_model_up", "0 if it could not be loaded.", ["model"])
OFF = "off"
"""In place of a model's name. Whatever would use it then goes by words."""
LOAD_PATIENCE_SECONDS = 40
RETRY_SECONDS = 600
MOST_TEXTS = 256
LONGEST_TEXT = 4_000
BATCH_CHARACTERS = 4_000
"""With padding. A larger batch is no quicker on a CPU, and takes more memory."""
MOST_THREADS = 4


def _leave_cores_free() -> None:
    """Torch's threads spin while they wait for each other, so one that lacks a core stalls all."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(max(1, min(torch.get_num_threads() // 2, MOST_THREADS)))


_loading_one = Lock()  # The library patches torch while it builds a model.
# One thread, since a tokenizer cannot be shared between several.
_runner = ThreadPoolExecutor(1, "models", initializer=_leave_cores_free)


class LazyModel(Generic[M]):
    def __init__(
        self, name: str, load: Callable[[str], M], patience: float = LOAD_PATIENCE_SECONDS
    ) -> None:
        self.name, self._load, self._patience = name, load, patience
        self._loading: Future[M] | None = None
        self._retry_at = float("inf")

    async def get(self) -> M:
        """Raises `Problem` while it is slow to come, and for a while after it has failed."""
        if self.name == OFF:
            raise Problem("Its local model is turned off.")
        if self._loading is None or time.monotonic() > self._retry_at:
            self._loading, self._retry_at = Future(), float("inf")
            self._loading.set_running_or_notify_cancel()  # So that giving up does not cancel it.
            # Not the loop's executor, for which a process that is told to stop would wait.
            Thread(target=self._fill, args=(self._loading,), daemon=True).start()
        try:
            return await asyncio.wait_for(asyncio.wrap_future(self._loading), self._patience)
        except TimeoutError:
            raise Problem(f"{self.name} is still being downloaded or loaded.") from None

    async def run(
        self,
        work: Callable[[M, list[T]], Sequence[R]],
        items: Sequence[T],
        size: Callable[[T], int],
    ) -> list[R]:
        """Callers take turns, a batch each, so a long request does not hold up a short one."""
        if len(items) > MOST_TEXTS:
            raise Problem(f"A local model takes at most {MOST_TEXTS} texts at once.")
        results: dict[int, R] = {}
        for batch in _batches([size(item) for item in items]):
            turn = _runner.submit(work, await self.get(), [items[index] for index in batch])
            results.update(zip(batch, await asyncio.wrap_future(turn), strict=True))
        return [results[index] for index in range(len(items))]

    def _fill(self, loading: Future[M]) -> None:
        try:
            model = self._load(self.name)
        except Exception as error:
            logger.warning("a model cannot be loaded", model=self.name, error=type(error).__name__)
            LOADED.labels(self.name).set(0)
            providers.note("localModels", self.name, "not_loaded")
            self._retry_at = time.monotonic() + RETRY_SECONDS
            loading.set_exception(
                Problem(
                    f"{self.name} cannot be downloaded or loaded ({type(error).__name__}). "
                    "Check the network, or configure a folder that holds it."
                )
            )
        else:
            LOADED.labels(self.name).set(1)
            providers.note("localModels", self.name, "ok")
            loading.set_result(model)


def pretrained(load: Callable[..., M], name: str) -> M:
    """A copy that is already here needs no word with the hub."""
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    with _loading_one:
        try:
            return load(name, local_files_only=True)
        except (OSError, ValueError):
            return load(name)
        finally:
            _release_freed_memory()


def _release_freed_memory() -> None:
    """Building a tokenizer takes far more than keeping it, and glibc would hold on to all that."""
    gc.collect()
    with suppress(AttributeError):  # Other C libraries need no asking.
        ctypes.CDLL(None).malloc_trim(0)


def _batches(sizes: Sequence[int]) -> Iterator[list[int]]:
    """Indexes, grouped by length, since each text is padded to the longest in its batch."""
    batch: list[int] = []
    for index in sorted(range(len(sizes)), key=sizes.__getitem__):
        if batch and (len(batch) + 1) * sizes[index] > BATCH_CHARACTERS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
