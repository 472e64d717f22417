"""Hears the presses of one channel's buttons, on its second ntfy topic."""

import asyncio
import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, get_args

import structlog

from crosspoll_common import clock
from crosspoll_common.answer_tokens import Button, Ticket
from crosspoll_common.errors import Problem
from crosspoll_common.failures import describe
from crosspoll_common.resources import Resources
from crosspoll_common.web import Web
from crosspoll_events.subjects import partition_of
from crosspoll_router.channels.ntfy import NtfyOptions
from crosspoll_router.channels.options import bearer
from crosspoll_router.lifecycle import LATE_ANSWERS_FOR

logger = structlog.get_logger()

LOOK_SECONDS = 2
SILENCE_SECONDS = 150  # ntfy sends a line every 45.
SHORTEST_PAUSE, LONGEST_PAUSE = 5, 60  # ntfy.sh allows a request every 5 seconds.
SLEPT_IF_LATE_BY = timedelta(seconds=20)

_AWAITED = """
    SELECT sealed_options, trusted, max((prediction ->> 'expiresAt')::timestamptz) AS until
    FROM router.channels_v1 JOIN router.cards_v1 USING (user_id)
    WHERE user_id = $1 AND channel = $2 AND kind = 'ntfy'
      AND stage IN ('open', 'expired') AND delivered_at <= taken_at
      AND delivered_at > now() - interval '10 days'
      AND (SELECT standing FROM router.states WHERE user_id = $1) = 'active'
      AND (SELECT owner FROM router.progress_v1 WHERE partition = $3) = $4
    GROUP BY sealed_options, trusted
"""

Row = Mapping[str, Any]


class Relay:
    """Each connection reads all that the server has kept: a press heard before is spent."""

    def __init__(self, resources: Resources, web: Web, user: str, channel: str) -> None:
        self._resources, self._web, self._user, self._channel = resources, web, user, channel
        self._heard_until = datetime.min.replace(tzinfo=UTC)

    async def follow(self) -> None:
        """Until no card awaits an answer, and every press that was made in time has been heard."""
        pause, refused = SHORTEST_PAUSE, False
        while True:
            started = clock.now()
            try:
                if not (awaited := await self._awaited()):
                    return
                # A server may refuse one more subscriber, and still answer a poll.
                if awaited["until"] > started and not refused:
                    await self._listen(awaited)
                else:
                    await self._read(awaited, poll=True)
                    self._heard_until = started
                pause, refused = pause if refused else SHORTEST_PAUSE, False
            except Exception as error:
                why = str(error) if isinstance(error, Problem) else describe(error)
                logger.info("relay cannot be read", user=self._user, error=why)
                lasted = (clock.now() - started).total_seconds() > LONGEST_PAUSE
                pause = SHORTEST_PAUSE if lasted else min(pause * 2, LONGEST_PAUSE)
                refused = True
            await asyncio.sleep(pause - min((clock.now() - started).total_seconds(), pause))

    async def _awaited(self) -> Row | None:
        row = await self._resources.postgres.fetchrow(
            _AWAITED,
            *(self._user, self._channel, partition_of(self._user), self._resources.config.instance),
        )
        past = max(self._heard_until, clock.now() - LATE_ANSWERS_FOR)
        return dict(row) if row and row["until"] > past else None

    async def _listen(self, awaited: Row) -> None:
        reading = asyncio.create_task(self._read(awaited, poll=False))
        try:
            while await self._is_worth_keeping(reading, awaited):
                pass
        finally:
            reading.cancel()
        if reading.done():
            reading.result()

    async def _is_worth_keeping(self, reading: asyncio.Task[None], awaited: Row) -> bool:
        before = clock.now()
        await asyncio.wait([reading], timeout=LOOK_SECONDS)
        # A connection that was open through a sleep is dead, and will not say so.
        if reading.done() or clock.now() - before > SLEPT_IF_LATE_BY:
            return False
        latest = await self._awaited()
        if not latest or latest["sealed_options"] != awaited["sealed_options"]:
            return False
        return bool(latest["until"] > clock.now())

    async def _read(self, awaited: Row, *, poll: bool) -> None:
        config, secrets = self._resources.config, self._resources.secrets
        options = NtfyOptions.unseal(awaited["sealed_options"], self._user, secrets)
        url = options.url(f"{options.answers_topic}/json?since=all&poll={int(poll)}")
        may = awaited["trusted"] or config.allow_private_sources or options.is_the_operators(config)
        async with (
            asyncio.timeout(SILENCE_SECONDS) as silence,
            self._web.lines(url, bearer(options.token), allow_private=may) as lines,
        ):
            async for line in lines:
                if press := _press_in(line):
                    await self._answer(*press)
                silence.reschedule(asyncio.get_running_loop().time() + SILENCE_SECONDS)

    async def _answer(self, button: Button, token: str, pressed_at: datetime) -> None:
        resources = self._resources
        ticket = Ticket.of(token, resources.secrets)
        if not ticket or ticket.user != self._user:
            return
        card = await resources.postgres.fetchrow(
            """
            SELECT cards_v1.* FROM router.cards_v1 JOIN router.states USING (user_id)
            WHERE user_id = $1 AND id = $2 AND standing = 'active'
            """,
            *(ticket.user, ticket.card_id),
        )
        if card and ticket.is_good_for(dict(card), pressed_at):
            await resources.log.append(ticket.answer(button, dict(card), "router"))


def _press_in(line: bytes) -> tuple[Button, str, datetime] | None:
    """Anyone who knows the topic can write to it, so a line may hold anything."""
    with suppress(ValueError, OverflowError, OSError, RecursionError):
        match json.loads(line):
            case {"event": "message", "message": str(text), "time": int(time)}:
                word, token = text.split()
                for button in get_args(Button):
                    if button == word:
                        return button, token, datetime.fromtimestamp(time, UTC)
    return None
