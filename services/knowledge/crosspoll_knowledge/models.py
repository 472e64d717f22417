"""Local models, loaded when they are first needed."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import Generic, TypeVar

import structlog
from prometheus_client import Gauge

from crosspoll_common.errors import Problem

logger = structlog.get_logger()

M = TypeVar("M")

LOADED = Gauge("crosspoll_local_model_up", "0 if it could not be loaded.", ["model"])
LOAD_PATIENCE_SECONDS = 40
RETRY_SECONDS = 600


class LazyModel(Generic[M]):
    def __init__(self, name: str, load: Callable[[str], M]) -> None:
        self.name, self._load = name, load
        self._loading: Future[M] | None = None
        self._retry_at = float("inf")

    async def get(self) -> M:
        """Raises `Problem` while it is slow to come, and for a while after it has failed."""
        if self._loading is None or time.monotonic() > self._retry_at:
            self._loading, self._retry_at = Future(), float("inf")
            self._loading.set_running_or_notify_cancel()  # So that giving up does not cancel it.
            # Not the loop's executor, for which a process that is told to stop would wait.
            Thread(target=self._fill, args=(self._loading,), daemon=True).start()
        try:
            return await asyncio.wait_for(asyncio.wrap_future(self._loading), LOAD_PATIENCE_SECONDS)
        except TimeoutError:
            raise Problem(f"{self.name} is still being downloaded or loaded.") from None

    def _fill(self, loading: Future[M]) -> None:
        try:
            model = self._load(self.name)
        except Exception as error:
            logger.warning("a model cannot be loaded", model=self.name, error=type(error).__name__)
            LOADED.labels(self.name).set(0)
            self._retry_at = time.monotonic() + RETRY_SECONDS
            loading.set_exception(
                Problem(
                    f"{self.name} cannot be downloaded or loaded ({type(error).__name__}). "
                    "Check the network, or configure a folder that holds it."
                )
            )
        else:
            LOADED.labels(self.name).set(1)
            loading.set_result(model)
