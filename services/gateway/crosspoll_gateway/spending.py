"""What everyone has spent on models, and used of the outside services."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from crosspoll_client.learned import Spend
from crosspoll_client.operating import AllowanceUse, DaySpend, SpendReport, UserSpend
from crosspoll_common.exports import time_of
from crosspoll_common.log import EventLog
from crosspoll_common.resources import Resources
from crosspoll_events.envelope import Envelope, UnreadableEvent
from crosspoll_events.spending import (
    LEARNING,
    MONTH,
    PREDICTIONS,
    QUESTIONS,
    SpendReserved,
    SpendSettled,
)
from crosspoll_events.subjects import SYSTEM_USER, event_filter
from crosspoll_gateway.accounts import settings_of
from crosspoll_outside.allowances import usage_today
from crosspoll_outside.settings import NAMES

MOST_USERS = 20


async def spend_report(resources: Resources, days: int, now: datetime) -> SpendReport:
    """The ledgers know only the current day and month, so the past is read from the log."""
    by_day = {now.date() - timedelta(days=back): Counter[str]() for back in range(days)}
    by_user = defaultdict[str, Counter[str]](Counter)
    since = datetime.combine(min(by_day), time(), UTC)
    for user, day, purpose, micro_usd in await _costs(resources.log, since):
        if micro_usd and day in by_day:
            by_day[day][purpose] += micro_usd
            by_user[user][purpose] += micro_usd
    most = sorted(by_user, key=lambda user: (-by_user[user].total(), user))[:MOST_USERS]
    spent = await _ledger(resources, SYSTEM_USER, now)
    return SpendReport(
        month=Spend(
            spent_usd=spent[MONTH] / 1e6, budget_usd=resources.config.monthly_spend_cap_usd
        ),
        days=tuple(DaySpend(day=day, usd=_dollars(costs)) for day, costs in by_day.items()),
        users=tuple([await _of_user(resources, user, by_user[user], now) for user in most]),
        other_users=len(by_user) - len(most),
    )


async def spend_of(
    resources: Resources, user: str, period: str, budget_usd: float, now: datetime
) -> Spend:
    """What is reserved for a call under way counts as spent."""
    spent = await _ledger(resources, user, now)
    return Spend(spent_usd=spent[period] / 1e6, budget_usd=budget_usd)


async def allowances_used(resources: Resources) -> list[AllowanceUse]:
    return [
        AllowanceUse(
            service=service,
            name=NAMES[service],
            calls=usage.calls,
            daily=usage.daily or None,
            by_user=dict(usage.by_user.most_common(MOST_USERS)),
        )
        for service, usage in (await usage_today(resources.redis)).items()
    ]


async def _of_user(
    resources: Resources, user: str, costs: Counter[str], now: datetime
) -> UserSpend:
    limits = (await settings_of(resources, user)).settings.safety
    spent = await _ledger(resources, user, now)
    budgets = {
        MONTH: limits.monthly_budget_micro_usd,
        PREDICTIONS: limits.daily_budget_micro_usd,
        QUESTIONS: limits.questions_budget_micro_usd,
        LEARNING: limits.learning_budget_micro_usd,
    }
    against = {k: Spend(spent_usd=spent[k] / 1e6, budget_usd=n / 1e6) for k, n in budgets.items()}
    return UserSpend(user=user, usd=_dollars(costs), month=against.pop(MONTH), today=against)


async def _ledger(resources: Resources, user: str, now: datetime) -> Counter[str]:
    query = "SELECT period, micro_usd FROM safety.spend_v1 WHERE user_id = $1 AND ends_at > $2"
    rows = await resources.postgres.fetch(query, user, now)
    return Counter({row["period"]: row["micro_usd"] for row in rows})


async def _costs(log: EventLog, since: datetime) -> list[tuple[str, date, str, int]]:
    """As the ledgers count: a reservation stands in full until its first settlement."""
    reserved: dict[str, tuple[str, date, str, int]] = {}
    settled: dict[str, int] = {}
    async for event in _peoples_events(log, await _sequence_before(log, since)):
        match data := event.data:
            case SpendReserved():
                about = event.user, event.time.date(), data.purpose
                reserved[data.reservation_id] = (*about, data.micro_usd)
            case SpendSettled():
                settled.setdefault(data.reservation_id, data.micro_usd)
    return [
        (user, day, purpose, settled.get(key, most))
        for key, (user, day, purpose, most) in reserved.items()
    ]


async def _peoples_events(log: EventLog, after: int) -> AsyncIterator[Envelope]:
    filters = [event_filter(type_name=kind.name) for kind in (SpendReserved, SpendSettled)]
    async for records in log.read(filters, after, await log.last_sequence()):
        for record in records:
            if record.user != SYSTEM_USER:  # Its ledger repeats everyone else's.
                with suppress(UnreadableEvent):
                    yield record.event()


async def _sequence_before(log: EventLog, since: datetime) -> int:
    """By bisection among the deployment's reservations, each of which follows a person's."""
    reservations = event_filter(user=SYSTEM_USER, type_name=SpendReserved.name)
    low, high = 0, await log.last_sequence()
    while low < high:
        middle = (low + high) // 2
        record = await log.next(reservations, middle)
        if record and (time_of(record) or since) < since:
            low = record.sequence
        else:
            high = middle
    return low


def _dollars(costs: Counter[str]) -> dict[str, float]:
    return {purpose: micro_usd / 1e6 for purpose, micro_usd in costs.most_common()}
