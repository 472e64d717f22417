"""Puts the log back into the order in which one service lived it.

A service applies its decisions straight after their cause, but the log holds them later. It
publishes each partition's decisions in order, so on meeting one we know that every earlier
event of that partition is done with. That is enough to pair them up in a single pass.
"""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from math import inf

from crosspoll_common.records import Record
from crosspoll_events.envelope import Envelope, EventFromTheFuture, UnreadableEvent

Step = tuple[int, str, Record | None, Sequence[Envelope]]
"""A cause's sequence, its user, the cause unless it has expired, and the decisions on it."""


@dataclass(slots=True)
class _Partition:
    done: int
    limit: float
    waiting: deque[Record] = field(default_factory=deque)
    cause: int = 0
    outputs: dict[int, Envelope] = field(default_factory=dict)

    def add(self, output: Envelope, steps: list[Step]) -> None:
        if not (output.cause and (place := output.decided_at)):
            return
        cause, index = place
        if not self.done < cause <= self.limit or cause < self.cause:
            return
        if self.outputs and cause > self.cause:  # The rest of them have expired.
            self.settle(steps)
        self.cause = cause
        self.outputs.setdefault(index, output)
        if len(self.outputs) == output.cause.count:
            self.settle(steps)

    def release(self, through: int, steps: list[Step]) -> None:
        waiting = self.waiting
        while waiting and waiting[0].sequence <= through:
            record = waiting.popleft()
            steps.append((record.sequence, record.user, record, ()))

    def settle(self, steps: list[Step]) -> None:
        cause, waiting = self.cause, self.waiting
        self.release(cause - 1, steps)
        record = waiting.popleft() if waiting and waiting[0].sequence == cause else None
        outputs = [self.outputs[index] for index in sorted(self.outputs)]
        steps.append((cause, outputs[0].user, record, outputs))
        self.done, self.outputs = cause, {}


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
        self._partitions = {
            number: _Partition(done, inf if limits is None else limits[number])
            for number, done in checkpoints.items()
        }

    @property
    def checkpoints(self) -> dict[int, int]:
        return {number: partition.done for number, partition in self._partitions.items()}

    @property
    def unfinished(self) -> dict[int, list[Envelope]]:
        """The causes of which only the first outputs reached the log."""
        return {p.cause: list(p.outputs.values()) for p in self._partitions.values() if p.outputs}

    def read(self, records: Iterable[Record]) -> list[Step]:
        """The steps that these records show to be complete."""
        steps: list[Step] = []
        for record in records:
            if not (partition := self._partitions.get(record.partition)):
                continue
            if record.type in self._emits and (output := self._own_decision(record)):
                partition.add(output, steps)
            elif (
                record.type in self._consumes
                and partition.done < record.sequence <= partition.limit
            ):
                partition.waiting.append(record)
        return steps

    def finish(self, marks: Mapping[int, int]) -> list[Step]:
        """At the end of the log: the steps up to each mark, which are known to be complete."""
        steps: list[Step] = []
        for number, partition in self._partitions.items():
            mark = marks.get(number, 0)
            if partition.outputs and partition.cause <= mark:
                partition.settle(steps)
            partition.done = max(partition.done, mark, partition.cause - 1)
            partition.release(partition.done, steps)
        return steps

    def _own_decision(self, record: Record) -> Envelope | None:
        try:
            event = record.event()
        except EventFromTheFuture:
            raise  # Going on without it would decide its cause a second time.
        except UnreadableEvent:
            return None
        return event if event.source == self._service else None
