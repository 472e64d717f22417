"""Judges all that is waiting: ranks it, merges what coincides, and lets through what fits."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import get_args

from crosspoll_events.envelope import Event
from crosspoll_events.predictions import Prediction, Urgency
from crosspoll_events.quiet import is_quiet, may_wake, quiet_until
from crosspoll_events.verdicts import (
    CardApproved,
    Check,
    PredictionHeld,
    PredictionSuppressed,
    ReviewScheduled,
)
from crosspoll_safety.gates import gates, is_throttled, tier_of
from crosspoll_safety.limits import Limit, limits_for
from crosspoll_safety.state import SafetyState, Waiting

QUIET_HOURS = "quiet_hours"
TIMING = "timing"
APPROVAL_LASTS = timedelta(minutes=1)
MOST_WAITING_SUGGESTIONS = 100
TRICKLE = Limit(
    "after_quiet_hours",
    1,
    timedelta(minutes=5),
    "what waited for quiet hours comes 5 minutes apart",
)


@dataclass
class Case:
    """One waiting prediction, and what the rails have said of it so far."""

    waiting: Waiting
    checks: list[Check]
    until: datetime | None = None

    @property
    def prediction(self) -> Prediction:
        return self.waiting.prediction

    @property
    def objection(self) -> Check | None:
        return next((check for check in self.checks if not check.passed), None)

    def hold(self, rail: str, detail: str, until: datetime | None) -> None:
        self.checks.append(Check(rail=rail, passed=False, detail=detail))
        until = min(until or self.prediction.expires_at, self.prediction.expires_at)
        self.until = max(self.until or until, until)


@dataclass
class Review:
    state: SafetyState
    now: datetime
    sent: list[datetime] = field(init=False)
    planned: list[datetime] = field(init=False)
    """When time-critical cards will want to go."""
    next_review: list[datetime] = field(default_factory=list)

    def __post_init__(self) -> None:
        # A card that is on its way may be reaching the device at this very moment.
        going = {key: min(deadline, self.now) for key, deadline in self.state.in_flight.items()}
        self.sent = list((self.state.counters.sends | going).values())
        self.planned = list(self.state.time_critical_at)

    @cached_property
    def quiet_ends(self) -> datetime | None:
        return quiet_until(self.state.settings, self.now)

    def verdicts(self) -> Iterator[Event]:
        cards: dict[str, list[Case]] = {}
        for place, waiting in enumerate(sorted(self.state.waiting.values(), key=_rank)):
            case = Case(waiting, list(self._gates(waiting, place)))
            if objection := case.objection:
                yield suppressed(waiting, objection.rail, objection.detail, tuple(case.checks))
                continue
            if case.prediction.is_awaited(self.now):
                yield self._approve([case])
                continue
            self._check_timing(case)
            self._check_quiet_hours(case)
            if case.objection:
                yield from self._hold([case])
            else:
                cards.setdefault(case.prediction.merge_key or case.prediction.id, []).append(case)
        for cases in cards.values():
            self._check_limits(cases[0])
            yield from self._hold(cases) if cases[0].objection else [self._approve(cases)]
        if self.next_review and min(self.next_review) != self.state.review_at:
            yield ReviewScheduled(at=min(self.next_review))

    def _gates(self, waiting: Waiting, place: int) -> Iterator[Check]:
        if waiting.prediction.expires_at <= self.now:
            if waiting.held_by:
                detail = f"{waiting.explanation}, and then it was too late"
                yield Check(rail=waiting.held_by, passed=False, detail=detail)
            else:
                detail = "it was too late when crosspoll got to it; was the host asleep or off?"
                yield Check(rail="missed", passed=False, detail=detail)
        elif place >= MOST_WAITING_SUGGESTIONS and not waiting.prediction.certain:
            detail = f"{MOST_WAITING_SUGGESTIONS} better ones are already waiting"
            yield Check(rail="too_many_waiting", passed=False, detail=detail)
        else:
            yield from gates(self.state, waiting.prediction, self.now)

    def _check_timing(self, case: Case) -> None:
        if moved_to := case.prediction.not_before:
            clock = moved_to.astimezone(self.state.settings.zone)
            detail = f"you found its usual time bad, so it was moved to {clock:%H:%M}"
            if self.now < moved_to:
                case.hold(TIMING, detail, moved_to)
            else:
                case.checks.append(Check(rail=TIMING, passed=True, detail=detail))

    def _check_quiet_hours(self, case: Case) -> None:
        hours = self.state.settings.delivery.quiet_hours
        if not (until := self.quiet_ends):
            case.checks.append(Check(rail=QUIET_HOURS, passed=True, detail="not in quiet hours"))
        elif self._may_wake(case.prediction):
            detail = "urgent, and you accepted or made the meeting"
            case.checks.append(Check(rail=QUIET_HOURS, passed=True, detail=detail))
        else:
            case.hold(QUIET_HOURS, f"quiet hours are from {hours.start} to {hours.end}", until)

    def _check_limits(self, case: Case) -> None:
        prediction, settings = case.prediction, self.state.settings
        sent = sorted(self.sent)
        times = sent if prediction.time_critical else sorted(sent + self.planned)
        throttled = is_throttled(self.state, self.now)
        limits = limits_for(settings.safety, fact=prediction.certain, throttled=throttled)
        if case.waiting.slept and not prediction.time_critical:
            # The first minutes of the day are left to what is due then.
            if woke := quiet_until(settings, self.now - TRICKLE.span):
                case.hold(TRICKLE.rail, TRICKLE.wording, woke + TRICKLE.span)
            else:
                limits.append(TRICKLE)
        for limit in limits:
            opens = limit.opens_at(times, self.now)
            if opens == self.now:
                case.checks.append(Check(rail=limit.rail, passed=True, detail=limit.wording))
            elif limit.allows(sent, self.now):
                case.hold(limit.rail, f"{limit.wording}, and a reminder needs the room", opens)
            else:
                case.hold(limit.rail, limit.wording, opens)

    def _approve(self, cases: list[Case]) -> CardApproved:
        lead, settings = cases[0], self.state.settings
        if not lead.prediction.is_awaited(self.now):
            self.sent.append(self.now)
        send_by = self.now + APPROVAL_LASTS
        if is_quiet(settings, send_by) and not all(self._may_wake(c.prediction) for c in cases):
            send_by = send_by.replace(second=0, microsecond=0)
        return CardApproved(
            card_id=lead.prediction.id,
            attempt=lead.waiting.attempt,
            predictions=tuple(case.prediction for case in cases),
            tier=tier_of(lead.prediction, settings.prediction),
            checks=tuple(lead.checks),
            send_by=min(send_by, max(case.prediction.expires_at for case in cases)),
        )

    def _hold(self, cases: list[Case]) -> Iterator[PredictionHeld]:
        lead = cases[0]
        assert lead.objection
        assert lead.until
        self.next_review.append(lead.until)
        if lead.prediction.time_critical and lead.until < lead.prediction.expires_at:
            self.planned.append(lead.until)
        for case in cases:
            if case.waiting.held_by != lead.objection.rail:
                yield PredictionHeld(
                    prediction=case.prediction,
                    attempt=case.waiting.attempt,
                    reason=lead.objection.rail,
                    explanation=lead.objection.detail,
                    checks=tuple(lead.checks),
                )

    def _may_wake(self, prediction: Prediction) -> bool:
        return may_wake(self.state.settings, prediction, self.now)


def suppressed(
    waiting: Waiting, reason: str, explanation: str, checks: tuple[Check, ...] = ()
) -> PredictionSuppressed:
    return PredictionSuppressed(
        prediction=waiting.prediction,
        attempt=waiting.attempt,
        reason=reason,
        explanation=explanation,
        checks=checks,
    )


def _rank(waiting: Waiting) -> tuple[bool, bool, bool, int, float, datetime]:
    prediction = waiting.prediction
    return (
        not prediction.time_critical,
        waiting.slept,
        not prediction.certain,
        get_args(Urgency).index(prediction.urgency),
        -prediction.confidence,
        prediction.expires_at,
    )
