"""Puts the log back into the order in which one service lived it.

A service applies its decisions straight after their cause, but the log holds them later. It
publishes each partition's decisions in order, so on meeting one we know that every earlier
event of that partition is done with. That is enough to pair them up in a single pass.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from crosspoll_common.records import Record
from crosspoll_events.envelope import Envelope, EventFromTheFuture, UnreadableEvent


class Step(NamedTuple):
    sequence: int
    user: str
    record: Record | None
    """None if the cause has expired, and only its outputs are left."""
    outputs: Sequence[Envelope]


@dataclass(slots=True)
class _Partition:
    done: int
    waiting: deque[Record] = field(default_factory=deque)
    cause: int = 0
    outputs: dict[int, Envelope] = field(default_factory=dict)

    def release(self, through: int) -> Iterator[Step]:
        while self.waiting and self.waiting[0].sequence <= through:
            record = self.waiting.popleft()
            yield Step(record.sequence, record.user, record, ())
        self.done = max(self.done, through)

    def settle(self) -> Iterator[Step]:
        yield from self.release(self.cause - 1)
        present = self.waiting and self.waiting[0].sequence == self.cause
        outputs = [self.outputs[index] for index in sorted(self.outputs)]
        self.done, self.outputs = self.cause, {}
        yield Step(
            self.cause, outputs[0].user, self.waiting.popleft() if present else None, outputs
        )


class History:
    def __init__(
        self,
        service: str,
        *,
        consumes: Set[str],
        emits: Set[str],
        checkpoints: Mapping[int, int],
        limits: Mapping[int, int] | None = None,
    ) -> None:
        """Follow the partitions in `checkpoints` from there on, and no further than `limits`."""
        self._service, self._consumes, self._emits = service, consumes, emits
        self._partitions = {number: _Partition(done) for number, done in checkpoints.items()}
        self._limits = limits

    @property
    def checkpoints(self) -> dict[int, int]:
        return {number: partition.done for number, partition in self._partitions.items()}

    @property
    def unfinished(self) -> dict[int, list[Envelope]]:
        """The causes of which only the first outputs reached the log."""
        return {p.cause: list(p.outputs.values()) for p in self._partitions.values() if p.outputs}

    def read(self, record: Record) -> Iterator[Step]:
        """The steps that this record shows to be complete."""
        partition = self._partitions.get(record.partition)
        if partition is None:
            return
        output = self._own_decision(record) if record.type in self._emits else None
        if not (output and output.cause and (place := output.decided_at)):
            if record.type in self._consumes and self._wanted(record.partition, record.sequence):
                partition.waiting.append(record)
            return
        cause, index = place
        if not self._wanted(record.partition, cause) or cause < partition.cause:
            return
        if partition.outputs and cause > partition.cause:  # The rest of them have expired.
            yield from partition.settle()
        partition.cause = cause
        partition.outputs.setdefault(index, output)
        if len(partition.outputs) == output.cause.count:
            yield from partition.settle()

    def finish(self, marks: Mapping[int, int]) -> Iterator[Step]:
        """At the end of the log: the steps up to each mark, which are known to be complete."""
        for number, partition in self._partitions.items():
            mark = marks.get(number, 0)
            if partition.outputs and partition.cause <= mark:
                yield from partition.settle()
            yield from partition.release(max(mark, partition.cause - 1))

    def _wanted(self, partition: int, sequence: int) -> bool:
        if self._limits is not None and sequence > self._limits[partition]:
            return False
        return sequence > self._partitions[partition].done

    def _own_decision(self, record: Record) -> Envelope | None:
        try:
            event = record.event()
        except EventFromTheFuture:
            raise  # Going on without it would decide its cause a second time.
        except UnreadableEvent:
            return None
        return event if event.source == self._service else None
