"""Preference data, and the twin's training."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from crosspoll_client.fields import Request
from crosspoll_client.transport import Transport, segment
from crosspoll_events.model import Model
from crosspoll_events.refinement import BatchManifest, BatchOptions
from crosspoll_events.training import TrainedTwin, TwinComparison

AdapterHash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
TOKEN_PATTERN = r"^[!-~]{16,200}$"


class NewBatch(Request, BatchOptions):
    pass


class TrainingRun(Model):
    id: str
    time: AwareDatetime
    scheduled: bool
    status: Literal["queued", "training", "promoted", "declined", "failed", "cancelled"]
    detail: str = ""
    """Why it was declined, or failed."""
    pairs: int | None = None
    """How many it was trained on."""
    comparison: TwinComparison | None = None
    adapter: str | None = None
    """If it was promoted."""

    @property
    def is_over(self) -> bool:
        return self.status not in ("queued", "training")


class TwinStatus(Model):
    current: TrainedTwin | None = None
    earlier: tuple[TrainedTwin, ...] = ()
    """What each rollback would restore, in turn."""
    served_at: str | None = None
    """Where the predictor asks it, if it does."""
    served_adapter: str | None = None
    runs: tuple[TrainingRun, ...] = ()
    """The latest few, newest first."""


class TwinEndpoint(Request):
    adapter: AdapterHash
    url: str = Field(max_length=200, pattern=r"^https?://[\w.:\[\]-]+(/[\w./-]*)?$")
    """On a private address, usually ending in /v1."""
    token: str = Field(pattern=TOKEN_PATTERN)


class RefinementApi(Transport):
    def make_batch(self, options: BatchOptions | None = None) -> BatchManifest:
        """Of all that is retained, up to the last answer. It takes nothing from scheduled ones."""
        body = (options or BatchOptions()).model_dump(mode="json")
        return BatchManifest.model_validate(self.call("POST", "/batches", json=body))

    def batches(self) -> list[BatchManifest]:
        """The scheduled ones, newest first."""
        return [BatchManifest.model_validate(each) for each in self.call("GET", "/batches")]

    def batch(self, batch_id: str) -> BatchManifest:
        return BatchManifest.model_validate(self.call("GET", f"/batches/{segment(batch_id)}"))

    def batch_file(
        self, batch_id: str, name: str, *, with_local_only: bool = False
    ) -> Iterator[bytes]:
        """In pieces, exactly as the manifest's hash has it."""
        path = f"/batches/{segment(batch_id)}/files/{segment(name)}"
        with self._open("GET", path, params={"withLocalOnly": with_local_only}) as response:
            yield from response.iter_bytes()

    def twin(self) -> TwinStatus:
        return TwinStatus.model_validate(self.call("GET", "/twin"))

    def train_twin(self) -> TrainingRun:
        """Returns at once, with the run that is already under way if there is one."""
        return TrainingRun.model_validate(self.call("POST", "/twin/training"))

    def cancel_training(self) -> None:
        self.call("DELETE", "/twin/training")

    def roll_back_twin(self) -> TwinStatus:
        return TwinStatus.model_validate(self.call("POST", "/twin/rollback"))

    def twin_adapter(self, adapter: str) -> bytes:
        """A ZIP of PEFT's files."""
        with self._open("GET", f"/twin/adapters/{segment(adapter)}") as response:
            return response.read()

    def offer_twin(self, endpoint: TwinEndpoint) -> None:
        self.call("PUT", "/twin/endpoint", json=endpoint.model_dump(mode="json"))

    def withdraw_twin(self, url: str) -> None:
        self.call("DELETE", "/twin/endpoint", params={"url": url})
