"""When a card's action runs, and how the person hears of it."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from crosspoll_common.rules import Job
from crosspoll_events.actions import (
    RESULT,
    UNASKED,
    ActionConcluded,
    ActionEnded,
    ActionRequested,
    ActionWeighed,
    judgement_in,
)
from crosspoll_events.autonomy import ACTING, AutonomyChanged, Level
from crosspoll_events.cards import CardClosed, CardRaised
from crosspoll_events.channels import ChannelPaired, TestCardRequested
from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.model import Model
from crosspoll_events.predictions import Action, Prediction
from crosspoll_events.preferences import OWN
from crosspoll_events.requested import requested_card
from crosspoll_router import pushing
from crosspoll_router.composing import compose
from crosspoll_router.state import Card, RouterState, Run, SetAlarm

RUNS_WITHIN = timedelta(minutes=10)
RUNS_AT_ONCE = 2
MOST_ALARMS = 100
GOOD_NEWS_LASTS = timedelta(hours=1)
OTHER_NEWS_LASTS = timedelta(hours=24)
TEST_LASTS = timedelta(minutes=15)
ALARM = "alarm"
HEADINGS = {"done": "Done", "failed": "Not done", "unknown": "Outcome unknown"}


class Execution(Model):
    """A job."""

    request: ActionRequested
    card_made_at: datetime
    timezone: str
    channels: dict[str, ChannelPaired]


def evolve(state: RouterState, event: Envelope) -> None:
    match data := event.data:
        case ActionRequested():
            card = state.cards.get(data.card_id)
            made_at = card.predictions[0].timestamp if card else event.time
            state.runs[data.card_id] = Run(
                origin=event.origin, request=data, since=event.time, card_made_at=made_at
            )
        case ActionConcluded():
            run = state.runs.pop(data.card_id, None)
            state.alarms.pop(data.cancels_alarm, None)
            if data.alarm:
                unasked = bool(run and run.request.unasked)
                state.alarms[data.card_id] = SetAlarm(alarm=data.alarm, unasked=unasked)
        case CardRaised(prediction=raised) if raised.rule == ALARM:
            state.alarms.pop(raised.occurrence_key.removeprefix(f"{ALARM}:"), None)
        case AutonomyChanged() if data.plugin == OWN:
            state.levels[data.kind] = data.level
            if data.level == "ask":
                del state.levels[data.kind]


def note_objection(state: RouterState, closed: CardClosed) -> None:
    """The preferences service will say the same, but the next card may be here before it has."""
    if state.levels and (judgement := judgement_in(closed)) and not judgement.approving:
        state.levels.pop(judgement.command, None)


def weigh(state: RouterState, card: Card, *, in_time: bool) -> ActionWeighed | None:
    """Confidence alone is never enough to run unasked: a model can be talked into it."""
    lead = card.predictions[0]
    if lead.action.type != "execute" or lead.requested or not (call := lead.action.call()):
        return None
    command = call[0]
    earned: Level = state.levels.get(command, "ask")
    obstacles = {
        "it is not on your allow-list": command not in state.allowed,
        "it has not earned the right to act": earned not in ACTING,
        "the card is not confident enough": card.tier != "auto_execute",
        "the card was put off, or is late": card.attempt > 1 or not in_time,
        "the card says several things": len(card.predictions) > 1,
    }
    obstacle = next((words for words, stands in obstacles.items() if stands), None)
    return ActionWeighed(
        card_id=card.id,
        command=command,
        level="suggest" if obstacle and earned in ACTING else earned,
        reason=obstacle or "it is allowed and trusted, and the card is confident enough",
    )


def start(
    state: RouterState, card: Card, agreed_at: datetime, level: Level = "ask"
) -> Iterator[ActionRequested]:
    whole = compose(card.id, card.predictions)
    is_undo = whole.rule in (RESULT, UNASKED)
    if call := whole.action.call():
        yield ActionRequested(
            card_id=card.id,
            title=f"Undo {whole.title.partition(': ')[2]}" if is_undo else whole.title,
            command=call[0],
            arguments=call[1],
            unasked=level in ACTING,
            silent=level == "silent",
            report_to=reports_to(state, card),
            run_by=agreed_at + RUNS_WITHIN if agreed_at < card.expires_at else card.expires_at,
        )


def reports_to(state: RouterState, card: Card) -> str:
    paired = pushing.paired(state)
    pushed_to = [each.channel for each in card.sent_to if paired.get(each.channel) == "routed"]
    return pushed_to[-1] if pushed_to else ""


def conclude(state: RouterState, ended: ActionEnded, now: datetime) -> Iterator[Event]:
    if not (run := state.runs.get(ended.card_id)):
        return
    if ended.alarm and len(state.alarms) >= MOST_ALARMS:
        report = f"{MOST_ALARMS} timers and reminders are set already, which is the limit."
        ended = ActionEnded(card_id=ended.card_id, outcome="failed", report=report)
    elif ended.cancels_alarm and ended.cancels_alarm not in state.alarms:
        report = "It has gone off already, or was cancelled."
        ended = ActionEnded(card_id=ended.card_id, outcome="failed", report=report)
    yield ActionConcluded(**dict(ended))
    if run.request.silent and ended.outcome == "done":
        return
    request, heading = run.request, HEADINGS[ended.outcome]
    if (request.command, ended.outcome) == ("prepare", "done") and request.arguments.get("query"):
        heading = "Draft"  # The brief is still to come.
    lasts = GOOD_NEWS_LASTS if ended.outcome == "done" and not request.unasked else OTHER_NEWS_LASTS
    rule = UNASKED if request.unasked else RESULT
    news = _own_card(rule, request.card_id, run.since, now + lasts).model_copy(
        update={
            "title": f"{heading}{' (unasked)' * request.unasked}: {request.title}",
            "prediction": ended.report,
            "action": ended.undo or Action(),
            "button": "Undo" if ended.undo else "",
            "reasoning": f"You let {request.command} run unasked."
            if request.unasked
            else "You accepted a card, and this is what came of it.",
            "topic_key": f"{rule}:{request.command}",
            "channel": request.report_to,
        }
    )
    yield CardRaised(prediction=news)


def ring(state: RouterState, now: datetime) -> Iterator[CardRaised]:
    for card_id, each in state.alarms.items():
        if (alarm := each.alarm).at <= now:
            ringing = {
                "title": alarm.title,
                "prediction": alarm.text,
                "reasoning": "It was set to go off now.",
                "urgency": "immediate",
                "category": "reminder",
                "time_critical": True,
                "requested": not each.unasked,
            }
            card = _own_card(ALARM, card_id, alarm.at, alarm.useful_until)
            yield CardRaised(prediction=card.model_copy(update=ringing))


def card_for_test(wanted: TestCardRequested, asked_at: datetime) -> CardRaised:
    test = {
        "id": wanted.card_id,
        "title": "A test card",
        "prediction": "If you can read this, cards reach you here. Answer it to try the buttons.",
        "button": "It works",
        "reasoning": "You asked for a test.",
        "urgency": "immediate",
        "channel": wanted.channel,
    }
    card = _own_card("test", wanted.card_id, asked_at, asked_at + TEST_LASTS)
    return CardRaised(prediction=card.model_copy(update=test))


def jobs(state: RouterState) -> Iterator[Job]:
    for run in list(state.runs.values())[:RUNS_AT_ONCE]:
        channels = {name: channel.pairing for name, channel in state.channels.items()}
        execution = Execution(
            request=run.request,
            card_made_at=run.card_made_at,
            timezone=state.timezone,
            channels=channels,
        )
        yield Job(run.origin.id, run.origin, execution)


def _own_card(rule: str, card_id: str, due: datetime, expires_at: datetime) -> Prediction:
    """An announcement is `requested` too: the rails have passed the card that it stands in for."""
    basis = "your permission" if rule == UNASKED else "your request"
    return requested_card(rule, card_id, due, expires_at, based_on=(basis,))
