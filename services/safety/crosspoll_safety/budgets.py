"""What may be spent on models. The `system` user's ledger is the whole deployment's."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic import BaseModel, Field

from crosspoll_common.shares import RELEASE_BEGINS, leaves_enough
from crosspoll_events.settings import Settings
from crosspoll_events.spending import (
    LEARNING,
    MONTH,
    PREDICTIONS,
    QUESTIONS,
    BudgetNearlySpent,
    SpendLimit,
    SpendRefused,
    SpendRequested,
    SpendReserved,
    SpendSettled,
    dollars,
)

# No call lasts this long. What a crash left unsettled then stays spent in full.
HOLDS_KEPT_FOR = timedelta(hours=1)
_A_MONTH, _A_DAY = timedelta(days=30), timedelta(days=1)


class Period(BaseModel):
    """It keeps the end that it began with, so no change of zone or clock brings a new one early."""

    ends_at: datetime
    spent: int = 0
    """Open reservations included."""
    alerted: bool = False


class Hold(BaseModel):
    job_id: str
    micro_usd: int
    time: datetime
    periods: dict[str, datetime]
    """The end of each period that it was counted in."""
    settled: bool = False


class Budget(NamedTuple):
    key: str
    limit: SpendLimit
    micro_usd: int
    name: str


class Ledger(BaseModel):
    periods: dict[str, Period] = Field(default_factory=dict)
    """The month's, and each purpose's day."""
    holds: dict[str, Hold] = Field(default_factory=dict)

    def period(self, key: str, settings: Settings, now: datetime) -> Period:
        if (current := self.periods.get(key)) and now < current.ends_at:
            return current
        last_day = settings.day_of(now)
        if key == MONTH:
            next_month = last_day.replace(day=28) + timedelta(days=4)
            last_day = next_month - timedelta(days=next_month.day)
        return Period(ends_at=settings.at(last_day, days_later=1))

    def reserve(self, reserved: SpendReserved, settings: Settings, now: datetime) -> None:
        periods = {key: self.period(key, settings, now) for key in (reserved.purpose, MONTH)}
        for period in periods.values():
            period.spent += reserved.micro_usd
        self.periods |= periods
        self.holds = {key: h for key, h in self.holds.items() if now - h.time < HOLDS_KEPT_FOR}
        self.holds[reserved.reservation_id] = Hold(
            job_id=reserved.job_id,
            micro_usd=reserved.micro_usd,
            time=now,
            periods={key: period.ends_at for key, period in periods.items()},
        )

    def settle(self, settled: SpendSettled) -> None:
        if (hold := self.holds.get(settled.reservation_id)) and not hold.settled:
            for key, ends_at in hold.periods.items():
                if self.periods[key].ends_at == ends_at:
                    self.periods[key].spent += settled.micro_usd - hold.micro_usd
            hold.micro_usd, hold.settled = settled.micro_usd, True

    def note_alert(self, alert: BudgetNearlySpent) -> None:
        if period := self.periods.get(MONTH if alert.limit == "month" else alert.purpose):
            period.alerted = True


def personal_budgets(settings: Settings, purpose: str) -> list[Budget]:
    daily = {
        PREDICTIONS: settings.safety.daily_budget_micro_usd,
        QUESTIONS: settings.safety.questions_budget_micro_usd,
        LEARNING: settings.safety.learning_budget_micro_usd,
    }.get(purpose, 0)
    return [
        Budget(MONTH, "month", settings.safety.monthly_budget_micro_usd, "your monthly budget"),
        Budget(purpose, "day", daily, f"your daily budget for {purpose}"),
    ]


def cap_on_one_job(settings: Settings, purpose: str) -> int:
    safety = settings.safety
    is_question = purpose == QUESTIONS
    return safety.per_question_cap_micro_usd if is_question else safety.per_prediction_cap_micro_usd


def judge(
    ledger: Ledger,
    request: SpendRequested,
    budgets: list[Budget],
    cap: int | None,
    settings: Settings,
    now: datetime,
) -> SpendReserved | SpendRefused:
    """`cap` is on all the attempts at one piece of work together."""
    earlier = sum(hold.micro_usd for hold in ledger.holds.values() if hold.job_id == request.job_id)
    if cap is not None and earlier + request.micro_usd > cap:
        work = "question" if request.purpose == QUESTIONS else "prediction"
        return SpendRefused(
            reservation_id=request.reservation_id,
            limit="call",
            explanation=f"It could cost {dollars(earlier + request.micro_usd)}, and "
            f"safety.per_{work}_cap_usd is {dollars(cap)}.",
        )
    for budget in budgets:
        period = ledger.period(budget.key, settings, now)
        if period.spent + request.micro_usd > budget.micro_usd:
            return SpendRefused(
                reservation_id=request.reservation_id,
                limit=budget.limit,
                explanation=f"Too little is left of {budget.name}, {dollars(budget.micro_usd)}.",
                until=period.ends_at,
            )
        free, left = budget.micro_usd - period.spent, (period.ends_at - now) / _A_MONTH
        if not leaves_enough(request.spent_before_micro_usd, request.micro_usd, free, left):
            release = period.ends_at - RELEASE_BEGINS * _A_MONTH
            return SpendRefused(
                reservation_id=request.reservation_id,
                limit=budget.limit,
                explanation=f"You have had your share of {budget.name}, "
                f"{dollars(budget.micro_usd)}. The rest is kept for the others, for now.",
                until=min(period.ends_at, max(release, now + _A_DAY)),
            )
    spent = ledger.period(MONTH, settings, now).spent
    return SpendReserved.model_validate(dict(request) | {"spent_before_micro_usd": spent})


def alerts(
    ledger: Ledger, purpose: str, budgets: list[Budget], settings: Settings, now: datetime
) -> Iterator[BudgetNearlySpent]:
    for budget in budgets:
        if budget.key == LEARNING:  # Learning only waits for another day, which is worth no card.
            continue
        period = ledger.period(budget.key, settings, now)
        level = budget.micro_usd * settings.safety.budget_alert_percent / 100
        if period.spent and period.spent >= level and not period.alerted:
            yield BudgetNearlySpent(
                purpose=purpose,
                limit=budget.limit,
                spent_micro_usd=period.spent,
                budget_micro_usd=budget.micro_usd,
                until=period.ends_at,
            )
