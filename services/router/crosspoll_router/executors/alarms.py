"""Timers and reminders. They only return an alarm, which the router then keeps."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Self

from pydantic import Field, model_validator

from crosspoll_common.errors import Problem
from crosspoll_events.actions import Alarm
from crosspoll_events.predictions import Action
from crosspoll_router.executors import Arguments, Done, Executor, Occasion

TIMER_IS_NEWS_FOR = timedelta(hours=1)
REMINDER_IS_NEWS_FOR = timedelta(days=1)
FURTHEST = timedelta(days=366)

Words = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\p{Cc}]*$")]


class Timer(Arguments):
    minutes: float = Field(gt=0, le=1_440)
    label: Words = "Timer"


class Reminder(Arguments):
    text: Words
    at: datetime | None = None
    """Without an offset, it is in the person's zone."""
    minutes: float | None = Field(default=None, gt=0, le=FURTHEST / timedelta(minutes=1))

    @model_validator(mode="after")
    def _says_when(self) -> Self:
        if (self.at is None) == (self.minutes is None):
            raise ValueError("give either at or minutes")
        return self


class Cancellation(Arguments):
    card: str = Field(min_length=1, max_length=100)
    """The id of the card that set it."""


async def set_timer(timer: Timer, occasion: Occasion) -> Done:
    at = occasion.now + timedelta(minutes=timer.minutes)
    clock = f"{at.astimezone(occasion.zone):%H:%M}"
    alarm = Alarm(
        at=at,
        useful_until=at + TIMER_IS_NEWS_FOR,
        title=f"{timer.label}: time is up",
        text=f"Your {timer.minutes:g}-minute timer ended at {clock}.",
    )
    return Done(
        f"A {timer.minutes:g}-minute timer is set, to end at {clock}.", _undo(occasion), alarm
    )


async def remind(reminder: Reminder, occasion: Occasion) -> Done:
    at = occasion.now + timedelta(minutes=reminder.minutes or 0)
    if reminder.at:
        at = reminder.at.replace(tzinfo=reminder.at.tzinfo or occasion.zone)
    if not occasion.now < at <= occasion.now + FURTHEST:
        raise Problem("A reminder's time must be in the coming year.")
    at = at.astimezone(UTC)
    alarm = Alarm(
        at=at, useful_until=at + REMINDER_IS_NEWS_FOR, title="Reminder", text=reminder.text
    )
    local = at.astimezone(occasion.zone)
    report = f"You will be reminded on {local:%a} {local.day} {local:%b at %H:%M}: {reminder.text}"
    return Done(report, _undo(occasion), alarm)


async def cancel_alarm(cancellation: Cancellation, _: Occasion) -> Done:
    return Done("It is cancelled.", cancels_alarm=cancellation.card)


def _undo(occasion: Occasion) -> Action:
    return Action(
        type="execute", payload={"command": "cancel_alarm", "args": {"card": occasion.card_id}}
    )


SET_TIMER = Executor("Sends a card after some minutes.", Timer, set_timer, safe_to_repeat=True)
REMIND = Executor("Sends a card with a text, at a time.", Reminder, remind, safe_to_repeat=True)
CANCEL_ALARM = Executor(
    "Cancels a timer or a reminder.", Cancellation, cancel_alarm, safe_to_repeat=True
)
