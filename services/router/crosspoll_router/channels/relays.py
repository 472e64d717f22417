"""Keeps a relay for each ntfy channel of this replica's users."""

import asyncio
import time

import structlog

from crosspoll_common.failures import describe
from crosspoll_common.resources import Resources
from crosspoll_common.web import Web
from crosspoll_events.channels import ChannelPaired
from crosspoll_events.subjects import partition_of
from crosspoll_router.channels.relay import LOOK_SECONDS, Relay

logger = structlog.get_logger()

SURVEY_SECONDS = 60
SETTLE_SECONDS = 30

Key = tuple[str, str]
"""A user, and their channel."""


class Relays:
    def __init__(self, resources: Resources, web: Web) -> None:
        self._resources, self._web = resources, web
        self._relays: dict[Key, Relay] = {}
        self._following: dict[Key, asyncio.Task[None]] = {}
        self._expected: dict[Key, float] = {}
        self._owned: set[int] = set()
        self._next_survey = 0.0

    def expect_answer(self, user: str, channel: ChannelPaired) -> None:
        """A card was just pushed. The views will not show that for a moment."""
        if channel.kind == "ntfy" and not self._resources.config.public_url:
            self._expected[user, channel.channel] = time.monotonic() + SETTLE_SECONDS

    async def attend(self) -> None:
        if self._resources.config.public_url:
            return
        async with asyncio.TaskGroup() as group:
            while True:
                self._following = {k: t for k, t in self._following.items() if not t.done()}
                for key in await self._worth_a_look() - self._following.keys():
                    relay = self._relays.setdefault(key, Relay(self._resources, self._web, *key))
                    self._following[key] = group.create_task(relay.follow())
                await asyncio.sleep(LOOK_SECONDS)

    async def _worth_a_look(self) -> set[Key]:
        now = time.monotonic()
        self._expected = {key: until for key, until in self._expected.items() if until > now}
        try:
            return await self._survey() | self._expected.keys()
        except Exception as error:  # The service's own loop reports an outage.
            logger.debug("relays not surveyed", error=describe(error))
            return set()

    async def _survey(self) -> set[Key]:
        """Finds the channels whose cards were pushed before a restart, or by another replica."""
        postgres, instance = self._resources.postgres, self._resources.config.instance
        mine = "SELECT partition FROM router.progress_v1 WHERE owner = $1"
        owned = {row["partition"] for row in await postgres.fetch(mine, instance)}
        if owned == self._owned and time.monotonic() < self._next_survey:
            return set()
        rows = await postgres.fetch(
            "SELECT user_id, channel FROM router.channels_v1"
            " WHERE kind = 'ntfy' AND taken_at > now() - interval '10 days'"
        )
        found = {(user, channel) for user, channel in rows if partition_of(user) in owned}
        self._owned, self._next_survey = owned, time.monotonic() + SURVEY_SECONDS
        self._relays = {key: relay for key, relay in self._relays.items() if key in found}
        return found
