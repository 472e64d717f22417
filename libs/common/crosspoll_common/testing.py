"""Given, when, then: the shape of every test of a service's rules.

given(RULES, settings_changed, now=nine).when(answer).then(CardClosed, DeliveryRequested)
"""

from datetime import datetime, timedelta
from typing import Any, Generic, Self

from crosspoll_common.batch import Batch
from crosspoll_common.records import Outgoing, Record
from crosspoll_common.rules import Job, Rules, S
from crosspoll_common.users import User
from crosspoll_events.envelope import Event, new_input


class Scenario(Generic[S]):
    """Events go over the wire and through the runtime's own batch, as they do live."""

    def __init__(self, rules: Rules[S], now: datetime) -> None:
        self.now = now
        self.decisions: list[Event] = []
        self._rules, self._user = rules, User("owner", rules.state())

    @property
    def state(self) -> S:
        return self._user.state

    @property
    def due(self) -> datetime | None:
        return self._user.due(self._rules)

    @property
    def jobs(self) -> list[Job]:
        return self._user.jobs(self._rules)

    def after(self, **duration: float) -> Self:
        """Let time pass. No timer fires."""
        self.now += timedelta(**duration)
        return self

    def when(self, *events: Event) -> Self:
        """Handle the events in turn. `then` is about the last."""
        for data in events:
            assert type(data) in self._rules.consumes, f"{data.name} is not consumed"
            event = Outgoing.of(new_input(data, user=self._user.id, time=self.now, source="test"))
            record = Record.parse(self._user.position + 1, event.subject, event.body)
            batch = Batch(self._rules)
            batch.decide(self._user, [record], record.sequence, self.now, {})
            self.decisions = [output.data for output in batch.applied[1:]]
            stored = self.state.dump()
            assert self.state.load(stored, self.state.version).dump() == stored
        return self

    def when_due(self) -> Self:
        """Move to the time at which the timer is due, and fire it."""
        assert self._rules.timer, "the service has no timer"
        assert self.due, "the timer is not set"
        self.now = max(self.now, self.due)
        return self.when(self._rules.timer.fires())

    def then(self, *expected: Event | type[Event]) -> Any:
        """Assert that exactly these were decided; a type stands for any event of it.

        Returns the first decision, for a closer look.
        """
        actual = [
            type(decision)
            if index < len(expected) and isinstance(expected[index], type)
            else decision
            for index, decision in enumerate(self.decisions)
        ]
        assert actual == list(expected), f"expected {list(expected)}, but decided {self.decisions}"
        return self.decisions[0] if self.decisions else None

    def then_nothing(self) -> None:
        self.then()


def given(rules: Rules[S], *past: Event, now: datetime) -> Scenario[S]:
    """A service that has handled `past`, and made its decisions on it."""
    return Scenario(rules, now).when(*past)
