"""Asks safety, through the log, for the money that one attempt could cost."""

import asyncio
from datetime import datetime
from uuid import uuid4

from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_common.log import EventLog
from crosspoll_events.accounts import UserAdded
from crosspoll_events.envelope import Event, Origin, new_input
from crosspoll_events.spending import SpendRefused, SpendRequested, SpendReserved, SpendSettled
from crosspoll_events.subjects import SYSTEM_USER, event_filter
from crosspoll_llm.contract import OverBudget

PATIENCE_SECONDS = 20


class LogPurse:
    """The person's ledger is asked first, then the deployment's. Both must agree.

    Each ledger has one owner, who takes its requests in order, so replicas cannot overspend.
    """

    def __init__(self, log: EventLog, service: str, user: str, job: Origin, purpose: str) -> None:
        self._log, self._service, self._job, self._purpose = log, service, job, purpose
        self._ledgers = (user, SYSTEM_USER)
        self.returns_at: datetime | None = None
        """When the budget that last refused starts afresh."""

    async def was_opened(self, request: type[Event]) -> bool:
        """Whether an earlier run of this job, which a restart cut short, asked for money.

        The job is the person's latest `request`. Work for another purpose may have asked since.
        """
        log, user = self._log, self._ledgers[0]
        latest = await log.last(event_filter(user=user, type_name=request.name))
        after = latest.sequence if latest else 0
        asked = event_filter(user=user, type_name=SpendRequested.name)
        while record := await log.next(asked, after):
            after, spend = record.sequence, record.event().data
            if isinstance(spend, SpendRequested) and spend.job_id == self._job.id:
                return True
        return False

    async def reserve(self, micro_usd: int) -> str:
        request = SpendRequested(
            reservation_id=str(uuid4()),
            job_id=self._job.id,
            purpose=self._purpose,
            micro_usd=micro_usd,
        )
        is_shared = await self._has_company()
        for asked, ledger in enumerate(self._ledgers):
            try:
                async with asyncio.timeout(PATIENCE_SECONDS):
                    verdict = await self._ask(ledger, request)
            except TimeoutError:  # Safety may yet grant it, and must then take it back.
                await self._settle(self._ledgers[: asked + 1], request.reservation_id, 0)
                raise Problem("The safety service did not answer, so nothing was spent.") from None
            if isinstance(verdict, SpendRefused):
                await self._settle(self._ledgers[:asked], request.reservation_id, 0)
                self.returns_at = verdict.until or self.returns_at
                raise OverBudget(verdict.explanation)
            if is_shared:  # The deployment's ledger knows nobody's name, nor what they have spent.
                spent = {"spent_before_micro_usd": verdict.spent_before_micro_usd}
                request = request.model_copy(update=spent)
        return request.reservation_id

    async def settle(self, reservation: str, micro_usd: int) -> None:
        await self._settle(self._ledgers, reservation, micro_usd)

    async def _has_company(self) -> bool:
        added = event_filter(type_name=UserAdded.name)
        ends = await self._log.next(added, 0), await self._log.last(added)
        return any(record and record.user != self._ledgers[0] for record in ends)

    async def _ask(self, ledger: str, request: SpendRequested) -> SpendReserved | SpendRefused:
        sequence = await self._tell(ledger, request)
        filters = [
            event_filter(user=ledger, type_name=k.name) for k in (SpendReserved, SpendRefused)
        ]
        async with self._log.follow(filters, sequence) as reader:
            while True:
                for record in await reader.take():
                    verdict = record.event().data
                    assert isinstance(verdict, SpendReserved | SpendRefused)
                    if verdict.reservation_id == request.reservation_id:
                        return verdict

    async def _settle(self, ledgers: tuple[str, ...], reservation: str, micro_usd: int) -> None:
        settled = SpendSettled(
            reservation_id=reservation, purpose=self._purpose, micro_usd=micro_usd
        )
        for ledger in ledgers:
            await self._tell(ledger, settled)

    async def _tell(self, ledger: str, data: Event) -> int:
        event = new_input(
            data, user=ledger, time=clock.now(), source=self._service, after=self._job
        )
        return await self._log.append(event)
