"""Hands published cards to the paired channels, and falls back when one fails."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from crosspoll_common.rules import Job
from crosspoll_events.cards import DeliveryRequested, Target
from crosspoll_events.channels import Carries, ChannelPaired, ChannelUnpaired, PushEnded
from crosspoll_events.envelope import Envelope
from crosspoll_events.quiet import is_quiet, may_wake, quiet_from
from crosspoll_events.settings import DEFAULT_SETTINGS
from crosspoll_router.pushes import Channel, Waiting
from crosspoll_router.state import Card, Outgoing, RouterState
from crosspoll_router.wording import worded

# The rails allowed an interruption for then, not for whenever a service comes back.
PUSHED_WITHIN = timedelta(minutes=10)
# A device of ours drops an expired card by itself. These would go on showing its buttons.
KEEP_BUTTONS = ("ntfy",)


def evolve(state: RouterState, event: Envelope) -> None:
    match data := event.data:
        case ChannelPaired():
            state.channels[data.channel] = Channel(pairing=data)
        case ChannelUnpaired():
            state.channels.pop(data.channel, None)
        case PushEnded() if channel := state.channels.get(data.channel):
            was_retry = bool(channel.queue and channel.queue[0].tries)
            counts, card = channel.take_result(data, event.time), state.cards.get(data.card_id)
            if counts and card and data.kind == "card" and channel.pairing.carries == "routed":
                if data.outcome == "taken" and not data.unattended:
                    reached(state, card)
                elif data.outcome != "taken" and not was_retry and card.phase == "showing":
                    card.next_step_at = card.next_step_at and min(card.next_step_at, event.time)


def hand_over(state: RouterState, published: Outgoing, now: datetime) -> None:
    request = published.request
    send_by = max(request.delivery.expires_at, request.send_by)
    if request.delivery.kind == "card":
        send_by = _before_quiet_hours(state, request, now, min(send_by, now + PUSHED_WITHIN))
    for target in request.targets:
        if channel := state.channels.get(target.channel):
            waiting = Waiting(
                origin=published.origin,
                delivery=worded(request.delivery, target),
                attempt=request.attempt,
                send_by=send_by,
            )
            channel.enqueue(waiting)


def reached(state: RouterState, card: Card) -> None:
    """No other channel need be tried, or tried again."""
    if card.phase == "showing":
        card.fallbacks, card.next_step_at = (), None
        for channel in state.channels.values():
            if channel.pairing.carries == "routed":
                channel.give_up_on(card.id)


def showing_buttons(state: RouterState, card: Card) -> tuple[Target, ...]:
    channels = ((target, state.channels.get(target.channel)) for target in card.sent_to)
    return tuple(
        target
        for target, channel in channels
        if channel and channel.pairing.kind in KEEP_BUTTONS and channel.handles.get(card.id)
    )


def paired(state: RouterState) -> dict[str, Carries]:
    return {name: each.pairing.carries for name, each in state.channels.items() if not each.gone}


def jobs(state: RouterState) -> Iterator[Job]:
    """All that are ready: one that lost its place in a shorter list would be sent again."""
    for origin, push in filter(None, (each.next_push() for each in state.channels.values())):
        yield Job(push.id, origin, push)


def _before_quiet_hours(
    state: RouterState, request: DeliveryRequested, now: datetime, send_by: datetime
) -> datetime:
    own = {"delivery": state.settings, "timezone": state.timezone}
    settings = DEFAULT_SETTINGS.model_copy(update=own)
    if card := state.cards.get(request.delivery.card_id):
        let_out_at = (request.is_fallback and card.delivered_at) or now
        was_let_in = is_quiet(settings, let_out_at)  # The rails have already weighed them.
        if was_let_in or any(may_wake(settings, each, now) for each in card.predictions):
            return send_by
    return quiet_from(settings, now, send_by) or send_by
