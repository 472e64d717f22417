"""Runs pushes."""

import asyncio
from datetime import timedelta
from functools import partial
from typing import Any

import structlog

from crosspoll_common import clock
from crosspoll_common.answer_tokens import Ticket
from crosspoll_common.errors import Problem
from crosspoll_common.failures import describe
from crosspoll_common.lookups import serve
from crosspoll_common.resources import Resources
from crosspoll_common.web import PrivateAddress, Web
from crosspoll_events.channels import PushEnded, PushOutcome
from crosspoll_events.envelope import derived_id
from crosspoll_events.pairing import KINDS_SUBJECT, PAIRING_SUBJECT, KindsWanted, PairingWanted
from crosspoll_router.channels.carrier import Errand, load_carrier
from crosspoll_router.channels.pairing import check_pairing, list_kinds
from crosspoll_router.channels.refusals import Busy, Gone, Refused
from crosspoll_router.channels.relays import Relays
from crosspoll_router.pushes import Push

logger = structlog.get_logger()

PUSH_SECONDS = 20


class Pusher:
    def __init__(self, resources: Resources, web: Web) -> None:
        self._resources, self._web = resources, web
        self._relays = Relays(resources, web)

    async def push(self, user: str, push: Push) -> PushEnded:
        """One try. It never raises."""
        if clock.now() >= push.send_by:
            return _ended(push, "lapsed", problem="It was too late to send.")
        try:
            async with asyncio.timeout(PUSH_SECONDS):
                return await self._hand_over(user, push)
        except Busy as busy:
            retry_at = clock.now() + timedelta(seconds=busy.seconds)
            return _ended(push, "failed", problem=str(busy), retry_at=retry_at)
        except Gone as gone:
            return _ended(push, "gone", problem=str(gone))
        except (Refused, PrivateAddress) as refusal:
            return _ended(push, "refused", problem=str(refusal))
        except Problem as problem:
            return _ended(push, "failed", problem=str(problem))
        except TimeoutError:
            return _ended(push, "failed", problem=f"No answer came in {PUSH_SECONDS} seconds.")
        except Exception as error:
            logger.warning("carrier failed", kind=push.channel.kind, error=describe(error))
            return _ended(push, "failed", problem=f"Its carrier failed: {describe(error)}.")

    async def attend(self) -> None:
        """For as long as the process runs: look-ups, and answers that come through a relay."""
        nats, check = self._resources.log.nats, partial(check_pairing, self._resources.config)
        async with asyncio.TaskGroup() as group:
            group.create_task(serve(nats, KINDS_SUBJECT, KindsWanted, list_kinds))
            group.create_task(serve(nats, PAIRING_SUBJECT, PairingWanted, check))
            group.create_task(self._relays.attend())

    async def _hand_over(self, user: str, push: Push) -> PushEnded:
        channel, resources = push.channel, self._resources
        may_use_host = channel.trusted or resources.config.allow_private_sources
        carrier = await asyncio.to_thread(load_carrier, channel.kind)
        carrier.check_allowed(may_use_host=may_use_host)
        options = carrier.options.unseal(channel.sealed_options, user, resources.secrets)
        errand = self._errand(user, push, may_use_host)
        if push.delivery.kind == "card":
            handle = await carrier.send(options, errand)
            self._relays.expect_answer(user, channel)
            return _ended(push, "taken", handle=handle or "", unattended=carrier.unattended)
        if change := carrier.update if push.delivery.kind == "update" else carrier.withdraw:
            await change(options, errand)
        return _ended(push, "taken", handle=push.handle)

    def _errand(self, user: str, push: Push, may_use_host: bool) -> Errand:
        delivery = push.delivery
        ticket = Ticket(user, delivery.card_id, push.attempt, delivery.expires_at)
        return Errand(
            delivery=delivery,
            message_id=derived_id(user, push.channel.channel, delivery.card_id, delivery.revision),
            handle=push.handle,
            token=ticket.token(self._resources.secrets),
            config=self._resources.config,
            web=self._web.client(allow_private=may_use_host),
            service=self._web.client(allow_private=True),
        )


def _ended(push: Push, outcome: PushOutcome, **details: Any) -> PushEnded:
    return PushEnded(
        push_id=push.id,
        card_id=push.delivery.card_id,
        channel=push.channel.channel,
        kind=push.delivery.kind,
        outcome=outcome,
        **details,
    )
