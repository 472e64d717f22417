"""Devices and their credentials."""

import asyncpg
from fastapi import APIRouter, HTTPException, Request
from nats.js.api import DeliverPolicy

from crosspoll_client.devices import DeviceCredentials, KnownDevice, NewDevice
from crosspoll_client.fields import Name
from crosspoll_common.deliveries import DELIVERY
from crosspoll_events.subjects import delivery_subject
from crosspoll_gateway.access import Caller, OnDevice, Signed, limit_rate
from crosspoll_gateway.devices import addresses
from crosspoll_gateway.devices.mailboxes import (
    close_mailbox,
    inbox_prefix,
    mailbox_of,
    open_mailbox,
)
from crosspoll_gateway.http import own_address
from crosspoll_gateway.tokens import hash_of, issue_token, revoke_token

routes = APIRouter(tags=["devices"])

MAX_DEVICES = 20
ADDITIONS_PER_MINUTE = 60


@routes.get("/devices")
async def list_devices(caller: Signed) -> list[KnownDevice]:
    return [_present(token) for token in await _tokens(caller)]


@routes.get("/device")
async def describe_this_device(caller: OnDevice) -> KnownDevice:
    """A device that NATS refuses asks here: only a 401 means that it was revoked."""
    for token in await _tokens(caller):
        if token["id"] == caller.token_hash:
            return _present(token)
    raise HTTPException(404, "That is not a device's token.")


@routes.post("/devices", status_code=201)
async def add_device(caller: Signed, request: Request, new: NewDevice) -> DeviceCredentials:
    """Adding a name again gives a new token, and revokes the last."""
    resources, user = caller.resources, caller.user
    await limit_rate(resources, f"devices:{user}", ADDITIONS_PER_MINUTE)
    token = await _issue(caller, new)
    credentials = DeviceCredentials(
        name=new.name,
        channel=new.channel,
        gateway_url=own_address(request),
        token=token,
        subject=delivery_subject(user, new.channel),
        expires_at=caller.access_ends_at,
    )
    if not addresses.admits_devices(resources.config):
        return credentials.model_copy(update={"notice": addresses.NOT_CONFIGURED})
    found = addresses.nats_addresses(resources.config, credentials.gateway_url)
    mailbox = mailbox_of(hash_of(token))
    await open_mailbox(resources.log.jetstream, mailbox, credentials.subject, DeliverPolicy.NEW)
    return credentials.model_copy(
        update={
            "nats_url": found.tcp,
            "websocket_url": found.websocket,
            "stream": DELIVERY,
            "consumer": mailbox,
            "inbox_prefix": inbox_prefix(token),
            "notice": None if any(found) else addresses.NO_ADDRESS,
        }
    )


@routes.delete("/devices/{name}", status_code=204)
async def revoke_device(caller: Signed, name: Name) -> None:
    named = [token["id"] for token in await _tokens(caller) if token["holder"] == name]
    if not named:
        raise HTTPException(404, f"You have no device {name}. See `crosspoll device list`.")
    await _revoke(caller, *named)


async def _issue(caller: Caller, new: NewDevice) -> str:
    too_many = HTTPException(409, f"You have {MAX_DEVICES} devices. Revoke one first.")
    if not _has_room(await _tokens(caller), new.name):
        raise too_many
    details = {"channel": new.channel} if new.channel else {}
    # A device that is paired in the web app must not fall silent when that browser's session ends.
    end = caller.access_ends_at
    token = await issue_token(
        caller.resources, caller.user, "device", new.name, not_after=end, details=details
    )
    tokens = await _tokens(caller)
    if not _has_room(tokens, new.name):  # Others were added meanwhile.
        await _revoke(caller, hash_of(token))
        raise too_many
    await _revoke(caller, *[each["id"] for each in tokens if each["holder"] == new.name][:-1])
    return token


def _has_room(tokens: list[asyncpg.Record], name: str) -> bool:
    names = dict.fromkeys([*(token["holder"] for token in tokens), name])
    return name in list(names)[:MAX_DEVICES]


async def _revoke(caller: Caller, *token_hashes: str) -> None:
    for token_hash in token_hashes:
        await revoke_token(caller.resources, caller.user, token_hash)
        # Its connections are cut a moment later, but from here on they have nothing to read.
        await close_mailbox(caller.resources.log.jetstream, mailbox_of(token_hash))


async def _tokens(caller: Caller) -> list[asyncpg.Record]:
    return await caller.resources.postgres.fetch(
        "SELECT * FROM gateway.valid_tokens WHERE (user_id, scope) = ($1, 'device') ORDER BY time",
        caller.user,
    )


def _present(token: asyncpg.Record) -> KnownDevice:
    return KnownDevice(
        name=token["holder"],
        channel=token["details"].get("channel"),
        added_at=token["time"],
        expires_at=token["expires_at"],
    )
