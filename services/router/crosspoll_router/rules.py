"""Follows each card from approval to outcome. Only the router's own events change its status."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from crosspoll_common.rules import Job, Rules, Timer
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.actions import ActionConcluded, ActionEnded, ActionRequested, ActionWeighed
from crosspoll_events.autonomy import AutonomyChanged
from crosspoll_events.cards import (
    CardAnswered,
    CardClosed,
    CardRaised,
    CardReceived,
    CardRestyled,
    CardRevised,
    CardSeen,
    CardSnoozed,
    CardWanted,
    CardWithdrawn,
    DeliveryLapsed,
    DeliveryPublished,
    DeliveryRequested,
    RedeliveryRequested,
    RouterWoke,
)
from crosspoll_events.cases import BriefRequested
from crosspoll_events.channels import ChannelPaired, ChannelUnpaired, PushEnded, TestCardRequested
from crosspoll_events.envelope import Envelope, Event, Retention
from crosspoll_events.frames import PresenceChanged
from crosspoll_events.knowledge import NoteKept
from crosspoll_events.predictions import PredictionRevised, PredictionWithdrawn
from crosspoll_events.preferences import PreferenceLearned, PreferenceRetired
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.verdicts import CardApproved, PredictionHeld, PredictionSuppressed
from crosspoll_router import acting, lifecycle, projection, pushing
from crosspoll_router.state import Card, Correction, Outgoing, RouterState

ACKNOWLEDGE_WITHIN = timedelta(seconds=30)


def evolve(state: RouterState, event: Envelope) -> None:
    match data := event.data:
        case CardApproved(attempt=1):
            _forget_the_past(state, event.time)
            state.cards[data.card_id] = Card(
                id=data.card_id, predictions=data.predictions, tier=data.tier
            )
        case DeliveryRequested():
            state.queue.append(Outgoing(origin=event.origin, request=data))
            if card := state.cards.get(data.delivery.card_id):
                _sending(card, data)
        case DeliveryPublished() | DeliveryLapsed():
            if state.queue and state.queue[0].origin.id == data.request_id:
                outgoing = state.queue.pop(0)
                if isinstance(data, DeliveryPublished) and state.channels:
                    pushing.hand_over(state, outgoing, data.at)
                elif isinstance(data, DeliveryLapsed) and data.interrupts:
                    _drop_follow_ups(state, data.card_id)
                if card := state.cards.get(data.card_id):
                    _sent(card, data)
        case CardReceived(unattended=False) | CardSeen() if card := state.cards.get(data.card_id):
            pushing.reached(state, card)
        case CardClosed(outcome="expired") if card := state.cards.get(data.card_id):
            card.phase, card.next_step_at = "expired", None
        case CardClosed() | CardWithdrawn():
            state.cards.pop(data.card_id, None)
            if isinstance(data, CardClosed):
                acting.note_objection(state, data)
        case CardSnoozed() if card := state.cards.get(data.card_id):
            card.phase, card.next_step_at = "snoozed", data.until
        case RedeliveryRequested() if card := state.cards.get(data.prediction.id):
            card.phase, card.attempt, card.next_step_at = "awaiting_approval", data.attempt, None
        case CardRevised() if card := state.cards.get(data.card_id):
            card.predictions, card.restyled = data.predictions, None
        case CardRestyled() if card := state.cards.get(data.card_id):
            card.restyled = data.shown.prediction if data.preference_ids else None
        case PredictionRevised(prediction=revised) if not state.was_withdrawn(revised.id):
            _forget_the_past(state, event.time)
            correction = Correction(prediction=revised, expires_at=revised.expires_at)
            state.corrections[revised.id] = correction
        case PredictionWithdrawn():
            _forget_the_past(state, event.time)
            state.corrections[data.prediction_id] = Correction(expires_at=data.expires_at)
        case PresenceChanged():
            state.presence = data
        case SettingsChanged():
            state.settings, state.timezone = data.settings.delivery, data.settings.timezone
            state.allowed = data.settings.actions.allow
            state.restyles = data.settings.preferences.restyle_cards
        case RouterWoke():
            for channel in state.channels.values():
                channel.wake(event.time)
        case ChannelPaired() | ChannelUnpaired() | PushEnded():
            pushing.evolve(state, event)
        case ActionConcluded() | ActionRequested() | AutonomyChanged() | CardRaised():
            acting.evolve(state, event)
        case PreferenceLearned() | PreferenceRetired():
            state.in_force.evolve(event)


def decide(state: RouterState, event: Envelope, now: datetime) -> Iterator[Event]:
    match data := event.data:
        case CardApproved() if card := state.cards.get(data.card_id):
            if (card.phase, card.attempt) == ("awaiting_approval", data.attempt):
                yield from lifecycle.deliver(state, card, data, now)
        case DeliveryLapsed(interrupts=True) if card := state.cards.get(data.card_id):
            if (card.phase, card.attempt) == ("showing", data.attempt) and card.expires_at > now:
                yield lifecycle.ask_again(card, now)
        case CardAnswered() if card := state.cards.get(data.card_id):
            yield from lifecycle.answer(state, card, data, event.time, now)
        case PredictionRevised() | PredictionWithdrawn():
            about = (
                data.prediction.id if isinstance(data, PredictionRevised) else data.prediction_id
            )
            if (card := state.card_with(about)) and card.phase != "expired":
                yield from lifecycle.correct(state, card, now)
        case RouterWoke():
            yield from acting.ring(state, now)
            for card in _awaiting_their_time(state):  # Checked again: a firing can be read late.
                yield from lifecycle.take_down(state, card, now)
                yield from lifecycle.advance(card, now)
        case ActionEnded():
            yield from acting.conclude(state, data, now)
        case TestCardRequested():
            yield acting.card_for_test(data, event.time)


def forget(state: RouterState, expired: HistoryExpired) -> None:
    """Without this, the last cards of a person who gets no more would be kept for ever."""
    state.in_force.forget(expired)
    if before := expired.before.get(Retention.PREDICTIONS):
        state.cards = {k: card for k, card in state.cards.items() if card.expires_at >= before}
        state.corrections = {k: c for k, c in state.corrections.items() if c.expires_at >= before}


def due(state: RouterState) -> datetime | None:
    times = [time for c in _awaiting_their_time(state) for time in (c.expires_at, c.next_step_at)]
    times += (channel.resume_at for channel in state.channels.values())
    times += (each.alarm.at for each in state.alarms.values())
    return min(filter(None, times), default=None)


def jobs(state: RouterState) -> Iterator[Job]:
    for outgoing in state.queue[:1]:
        yield Job(outgoing.origin.id, outgoing.origin, outgoing.request)
    yield from pushing.jobs(state)
    yield from acting.jobs(state)


def _awaiting_their_time(state: RouterState) -> list[Card]:
    if state.queue:  # Whether a card went out must be known before it can expire or fall back.
        return []
    return [card for card in state.cards.values() if card.phase != "expired"]


def _sending(card: Card, request: DeliveryRequested) -> None:
    card.revision = request.delivery.revision
    if request.delivery.kind == "card":
        card.sent_to = (*card.sent_to, *request.targets) if request.is_fallback else request.targets
        card.phase, card.fallbacks, card.next_step_at = "showing", request.fallbacks, None


def _sent(card: Card, result: DeliveryPublished | DeliveryLapsed) -> None:
    if isinstance(result, DeliveryPublished) and result.kind == "card":
        if result.interrupts:
            card.delivered_at = result.at
        if card.phase == "showing" and card.fallbacks:
            card.next_step_at = result.at + ACKNOWLEDGE_WITHIN


def _drop_follow_ups(state: RouterState, card_id: str) -> None:
    """An update to a card that never went would show its text with no rail asked."""
    state.queue = [each for each in state.queue if each.request.delivery.card_id != card_id]


def _forget_the_past(state: RouterState, now: datetime) -> None:
    long_ago = now - lifecycle.LATE_ANSWERS_FOR
    for card in list(state.cards.values()):
        if card.phase == "expired" and card.expires_at < long_ago:
            del state.cards[card.id]
    if state.corrections:
        state.corrections = {k: c for k, c in state.corrections.items() if c.expires_at > long_ago}


RULES = Rules(
    name="router",
    state=RouterState,
    consumes={
        ActionEnded,
        AutonomyChanged,
        CardAnswered,
        CardApproved,
        CardReceived,
        CardSeen,
        CardWanted,
        ChannelPaired,
        ChannelUnpaired,
        DeliveryLapsed,
        DeliveryPublished,
        PredictionHeld,
        PredictionRevised,
        PredictionSuppressed,
        PredictionWithdrawn,
        PreferenceLearned,
        PreferenceRetired,
        PresenceChanged,
        PushEnded,
        RouterWoke,
        SettingsChanged,
        TestCardRequested,
    },
    emits={
        ActionConcluded,
        ActionRequested,
        ActionWeighed,
        BriefRequested,
        CardClosed,
        CardRaised,
        CardRestyled,
        CardRevised,
        CardSnoozed,
        CardWithdrawn,
        DeliveryRequested,
        NoteKept,
        RedeliveryRequested,
    },
    evolve=evolve,
    decide=decide,
    timer=Timer(RouterWoke, due, settle=timedelta(seconds=40)),
    jobs=jobs,
    forget=forget,
    tables=(projection.CARDS,),
    project=projection.project,
)
