"""The router's decisions about one card."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import get_args

from crosspoll_events.autonomy import ACTING
from crosspoll_events.cards import (
    Answer,
    CardAnswered,
    CardClosed,
    CardRestyled,
    CardRevised,
    CardSnoozed,
    CardWithdrawn,
    Delivery,
    DeliveryKind,
    DeliveryRequested,
    Outcome,
    RedeliveryRequested,
)
from crosspoll_events.envelope import Event
from crosspoll_events.predictions import BRIEF, Prediction
from crosspoll_events.verdicts import CardApproved
from crosspoll_router import acting, homework, pushing
from crosspoll_router.composing import compose
from crosspoll_router.restyling import restyled
from crosspoll_router.routing import Route, route, target_on
from crosspoll_router.state import Card, RouterState

LATE_ANSWERS_FOR = timedelta(hours=24)
LAST_CALL = timedelta(minutes=1)
FALLBACK_LASTS = timedelta(minutes=1)
OUTCOMES: dict[Answer, Outcome] = {"accept": "accepted", "dismiss": "rejected", "edit": "modified"}


def deliver(
    state: RouterState, card: Card, approval: CardApproved, now: datetime
) -> Iterator[Event]:
    predictions = _still_useful(state.corrected(card.predictions), now)
    if not predictions:
        yield CardWithdrawn(card_id=card.id)
        return
    if predictions != card.predictions:
        yield CardRevised(card_id=card.id, predictions=predictions)
        card = replace(card, predictions=predictions, restyled=None)
    if weighed := acting.weigh(state, card, in_time=now < approval.send_by):
        yield weighed
        if weighed.level in ACTING:
            yield from acting.start(state, card, now, weighed.level)
            yield _closed(replace(card, delivered_at=now), "auto_executed")
            return
    card = yield from _restyle(state, card)
    way = _route(state, predictions[0])
    yield DeliveryRequested(
        delivery=_delivery(card, "card", card.revision + 1),
        attempt=card.attempt,
        targets=way.targets,
        fallbacks=way.fallbacks,
        send_by=min(approval.send_by, card.expires_at),
    )


def correct(state: RouterState, card: Card, now: datetime) -> Iterator[Event]:
    predictions = state.corrected(card.predictions)
    if not predictions:
        yield from _tell_devices(card, "withdraw")
        yield CardWithdrawn(card_id=card.id)
    elif predictions != card.predictions:
        yield CardRevised(card_id=card.id, predictions=predictions)
        card = replace(card, predictions=predictions, restyled=None)
        card = yield from _restyle(state, card)
        yield from _tell_devices(card, "update")
        if card.phase == "awaiting_approval":  # The rails are judging what it used to say.
            yield ask_again(card, now)


def answer(
    state: RouterState, card: Card, said: CardAnswered, said_at: datetime, now: datetime
) -> Iterator[Event]:
    is_open = card.phase in ("showing", "expired") and said.attempt == card.attempt
    if said.attempt is not None and not is_open:  # Its token has been used.
        return
    if said.answer != "later":
        if now < card.expires_at + LATE_ANSWERS_FOR:
            yield from _tell_devices(card, "withdraw")
            # Before it closes, and is forgotten.
            if card.predictions[0].takes_note and said.answer != "dismiss":
                yield from homework.keep_note(card, said.text, said_at)
                # A note is no rewording of the card, so those who learn from cards never see it.
                said = CardAnswered(card_id=card.id, answer="accept")
            elif said.answer == "accept":
                yield from homework.accept(state, card, said_at)
            yield _closed(card, OUTCOMES[said.answer], said)
    elif card.phase == "showing":
        # Put off to beyond its end, it comes back just before; unless that is now, or past.
        until = now + timedelta(minutes=said.snooze_min or state.settings.snooze_min)
        last_call = card.expires_at - LAST_CALL
        until = min(until, last_call if last_call > now else card.expires_at)
        yield from _tell_devices(card, "withdraw")
        yield CardSnoozed(card_id=card.id, until=until)


def take_down(state: RouterState, card: Card, now: datetime) -> Iterator[DeliveryRequested]:
    """Once it has expired, its buttons answer nothing."""
    if card.expires_at <= now and (targets := pushing.showing_buttons(state, card)):
        yield DeliveryRequested(
            delivery=_delivery(card, "withdraw", card.revision + 1),
            attempt=card.attempt,
            targets=targets,
            send_by=now + pushing.PUSHED_WITHIN,
        )


def advance(card: Card, now: datetime) -> Iterator[Event]:
    """What the passing of time does to it."""
    if card.expires_at <= now:
        yield _closed(card, "expired")
    elif not card.next_step_at or card.next_step_at > now:
        return
    elif card.phase == "snoozed":
        yield ask_again(card, now)
    else:
        yield DeliveryRequested(
            delivery=_delivery(card, "card", card.revision),
            attempt=card.attempt,
            targets=card.fallbacks[:1],
            fallbacks=card.fallbacks[1:],
            is_fallback=True,
            earlier_channels=tuple(target.channel for target in card.sent_to),
            send_by=min(card.next_step_at + FALLBACK_LASTS, card.expires_at),
        )


def ask_again(card: Card, now: datetime) -> RedeliveryRequested:
    whole = compose(card.id, _still_useful(card.predictions, now))
    alone = whole.model_copy(update={"merge_key": ""})  # It has an id and a history of its own.
    if alone.requested and card.phase == "snoozed":  # It is now asked for at that time.
        alone = alone.model_copy(update={"timestamp": card.next_step_at})
    return RedeliveryRequested(prediction=alone, attempt=card.attempt + 1)


def _restyle(state: RouterState, card: Card) -> Generator[CardRestyled, None, Card]:
    """Returns the card as it is then shown. An alarm and a brief quote, and are left alone."""
    if not (state.in_force.preferences or card.restyled):
        return card
    whole = compose(card.id, card.predictions)
    tastes = state.in_force.tastes_for(f"{whole.title}\n{whole.prediction}")
    wanted = state.restyles and whole.rule not in (acting.ALARM, BRIEF)
    text, applied = restyled(whole.prediction, tastes if wanted else ())
    if text != (card.restyled or whole.prediction):
        reasoning = " ".join([whole.reasoning, *(taste.notice for taste in applied)]).strip()
        yield CardRestyled(
            card_id=card.id,
            shown=whole.model_copy(update={"prediction": text, "reasoning": reasoning}),
            preference_ids=tuple(taste.id for taste in applied),
        )
    return replace(card, restyled=text if applied else None)


def _route(state: RouterState, lead: Prediction) -> Route:
    if lead.channel:
        return Route((target_on(lead.channel),), ())
    return route(
        lead.urgency, state.presence, state.settings.default_channel, pushing.paired(state)
    )


def _still_useful(predictions: tuple[Prediction, ...], now: datetime) -> tuple[Prediction, ...]:
    """A merged card sheds the parts that are over. If all are, it is left to expire whole."""
    return tuple(each for each in predictions if each.expires_at > now) or predictions


def _closed(card: Card, outcome: Outcome, said: CardAnswered | None = None) -> CardClosed:
    return CardClosed(
        card_id=card.id,
        predictions=card.predictions,
        outcome=outcome,
        reason=said.reason if said else None,
        text=said.text if said else None,
        delivered_at=card.delivered_at,
    )


def _tell_devices(card: Card, kind: DeliveryKind) -> Iterator[DeliveryRequested]:
    if card.phase == "showing":
        yield DeliveryRequested(
            delivery=_delivery(card, kind, card.revision + 1),
            attempt=card.attempt,
            targets=card.sent_to,
            send_by=card.expires_at,
        )


def _delivery(card: Card, kind: DeliveryKind, revision: int) -> Delivery:
    whole = compose(card.id, card.predictions)
    text = card.restyled or whole.prediction
    # A button cannot say what the note is.
    answers = tuple(each for each in get_args(Answer) if each != "accept" or not whole.takes_note)
    return Delivery(
        kind=kind,
        card_id=card.id,
        revision=revision,
        expires_at=whole.expires_at,
        title=whole.title,
        body=f"{text}\nRuns: {whole.runs}" if whole.runs else text,
        url=whole.url,
        answers=() if kind == "withdraw" else answers,
        confidence=whole.confidence,
        # It is being asked, so it was not allowed to run unasked.
        tier="prominent_card" if card.tier == "auto_execute" else card.tier,
        based_on=whole.based_on,
        accept_label=whole.accept_label,
        urgency=whole.urgency,
        takes_note=whole.takes_note,
        case_id=whole.case_id,
    )
