"""A device: from its credentials to a loop over its deliveries."""

import logging
import os
import random
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from crosspoll_client.catching_up import Revisions, what_is_left
from crosspoll_client.client import Client
from crosspoll_client.devices import DeviceCredentials
from crosspoll_client.transport import ClientError, Unreachable
from crosspoll_events.cards import Delivery

if TYPE_CHECKING:
    from crosspoll_client.mailbox import Mailbox

logger = logging.getLogger(__name__)

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.5, 10


class Revoked(ClientError):
    """The device's token no longer works. Trying again will not help."""


class Device:
    """Iterate over it for what it missed and is still useful, then each delivery as it comes.

    It waits out outages and drops repeats, and ends only by raising `Revoked`. A delivery is
    acknowledged when the next is asked for, so one that the caller crashes on comes again.
    """

    def __init__(self, credentials: DeviceCredentials) -> None:
        self.credentials = credentials
        self._gateway = Client(credentials.gateway_url, credentials.token)
        self.answer, self.seen = self._gateway.answer, self._gateway.seen
        self._revisions = Revisions()
        self._failures = 0

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """From a file that holds the output of `crosspoll device add NAME --json`."""
        return cls(DeviceCredentials.model_validate_json(Path(path).read_bytes()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._gateway.close()

    def __iter__(self) -> Iterator[Delivery]:
        is_direct = self.credentials.nats_url or self.credentials.websocket_url
        while True:
            try:
                yield from self._over_nats() if is_direct else self._gateway.listen()
            except ClientError as error:
                self._end_if_revoked()
                if not isinstance(error, Unreachable):
                    raise
                self._pause(error)

    def _over_nats(self) -> Iterator[Delivery]:
        from crosspoll_client.mailbox import Mailbox  # Slow to import, and only devices need it.

        with Mailbox(self.credentials) as mailbox:
            yield from self._catch_up(mailbox)
            self._failures = 0
            while True:
                for message in mailbox.next():
                    delivery = Delivery.model_validate_json(message.data)
                    is_useful = delivery.kind == "withdraw" or delivery.expires_at > _now()
                    if self._revisions.admit(delivery) and is_useful:
                        yield delivery
                    (mailbox.acknowledge if is_useful else mailbox.discard)(message)

    def _catch_up(self, mailbox: "Mailbox") -> Iterator[Delivery]:
        while backlog := mailbox.backlog():
            backlog.sort(key=lambda message: message.metadata.sequence.stream)
            missed = [(n, Delivery.model_validate_json(m.data)) for n, m in enumerate(backlog)]
            maybe_shown = {n for n, m in enumerate(backlog) if m.metadata.num_delivered > 1}
            left = dict(what_is_left(missed, _now(), maybe_shown))
            for number, message in enumerate(backlog):
                if delivery := left.get(number):
                    if self._revisions.admit(delivery):
                        yield delivery
                    mailbox.acknowledge(message)
                else:
                    mailbox.discard(message)
            # An older revision, handed to a connection that broke, may be yet to come again.
            for _, delivery in missed:
                self._revisions.admit(delivery)

    def _end_if_revoked(self) -> None:
        """NATS refuses a revoked token just as it does while no gateway is there to ask."""
        try:
            self._gateway.this_device()
        except ClientError as error:
            if error.status == 401:
                name = self.credentials.name
                remedy = f"Add it again: crosspoll device add {name}"
                raise Revoked(f"The device {name} was revoked. {remedy}", 401) from None

    def _pause(self, error: Unreachable) -> None:
        if self._failures == 1:  # One failure is routine: every connection is ended in time.
            logger.warning("%s. Trying again until it answers.", error)
        longest = min(FIRST_PAUSE_SECONDS * 2 ** min(self._failures, 10), LONGEST_PAUSE_SECONDS)
        self._failures += 1
        time.sleep(random.uniform(longest / 2, longest))


def _now() -> datetime:
    return datetime.now(UTC)
