"""Pairing, listing and removing push channels."""

import json

from fastapi import APIRouter, HTTPException

from crosspoll_client.channels import Channel, NewChannel, PairedChannel
from crosspoll_common.errors import Problem
from crosspoll_common.lookups import look_up
from crosspoll_events.channels import ChannelPaired, ChannelUnpaired
from crosspoll_events.envelope import Event
from crosspoll_events.pairing import (
    KINDS_SUBJECT,
    PAIRING_SUBJECT,
    ChannelKind,
    ChannelKinds,
    KindsWanted,
    PairingChecked,
    PairingWanted,
)
from crosspoll_events.subjects import event_filter
from crosspoll_gateway.access import Caller, Signed, limit_rate
from crosspoll_gateway.inbox import submit, submit_if_last_is, taken_in

routes = APIRouter(tags=["channels"])

MOST_CHANNELS = 10
PAIRINGS_AN_HOUR = 60
LOOK_UP_SECONDS = 30
WEB_APP = "acc"


@routes.get("/channel-kinds")
async def list_channel_kinds(caller: Signed) -> tuple[ChannelKind, ...]:
    nats, wanted = caller.resources.log.nats, KindsWanted()
    found = await look_up(
        nats, KINDS_SUBJECT, wanted, ChannelKinds, seconds=LOOK_UP_SECONDS, of="router"
    )
    return found.kinds


@routes.get("/channels")
async def list_channels(caller: Signed) -> list[Channel]:
    rows = await caller.resources.postgres.fetch(
        "SELECT * FROM router.channels_v1 WHERE user_id = $1 ORDER BY channel", caller.user
    )
    return [Channel.model_validate(dict(row)) for row in rows]


@routes.post("/channels", status_code=201)
async def add_channel(caller: Signed, new: NewChannel) -> PairedChannel:
    """It sends nothing: `POST /test-cards` does."""
    resources = caller.resources
    if new.name == WEB_APP:
        raise Problem(f"{WEB_APP} is the web app's channel. Choose another name.")
    await limit_rate(resources, f"pairings:{caller.user}", PAIRINGS_AN_HOUR, 3_600)
    wanted = PairingWanted(kind=new.kind, options=new.options, trusted=caller.operator)
    checked = await look_up(
        *(resources.log.nats, PAIRING_SUBJECT, wanted, PairingChecked),
        seconds=LOOK_UP_SECONDS,
        of="router",
    )
    paired = ChannelPaired(
        channel=new.name or checked.default_name,
        kind=new.kind,
        label=checked.label,
        sealed_options=resources.secrets.seal(json.dumps(checked.options), caller.user),
        trusted=caller.operator,
        carries=new.carries,
    )
    await taken_in(resources, "router", caller.user, await _pair_within_limit(caller, paired))
    channel = Channel.model_validate(dict(paired))
    return PairedChannel(channel=channel, link=checked.link, notes=checked.notes)


@routes.delete("/channels/{name}", status_code=204)
async def remove_channel(caller: Signed, name: str) -> None:
    await _caught_up_with(caller, ChannelPaired)
    if name not in await _names(caller):
        raise HTTPException(404, "There is no such channel. `crosspoll channel list` shows them.")
    sequence = await submit(caller.resources, caller.user, ChannelUnpaired(channel=name))
    await taken_in(caller.resources, "router", caller.user, sequence)


async def _pair_within_limit(caller: Caller, paired: ChannelPaired) -> int:
    """Counts again if another pairing came between the count and this one."""
    while True:
        last = await _caught_up_with(caller, ChannelPaired)
        if len(await _names(caller) - {paired.channel}) >= MOST_CHANNELS:
            raise HTTPException(409, f"You have {MOST_CHANNELS} channels. Remove one first.")
        if sequence := await submit_if_last_is(caller.resources, caller.user, paired, last):
            return sequence


async def _caught_up_with(caller: Caller, kind: type[Event]) -> int:
    last = await caller.resources.log.last(event_filter(user=caller.user, type_name=kind.name))
    if last and not await taken_in(caller.resources, "router", caller.user, last.sequence):
        raise HTTPException(503, "The router is still reading the log. Try again soon.")
    return last.sequence if last else 0


async def _names(caller: Caller) -> set[str]:
    return {channel.channel for channel in await list_channels(caller)}
