"""NATS asks whether a connection may come in, and what it may do."""

from datetime import timedelta

from fastapi import HTTPException
from nats.aio.msg import Msg
from nats.js.api import DeliverPolicy

from crosspoll_common import clock
from crosspoll_common.deliveries import DELIVERY
from crosspoll_common.resources import Resources
from crosspoll_events.subjects import delivery_subject
from crosspoll_gateway.access import Caller, holder_of
from crosspoll_gateway.devices.connections import ACCOUNT
from crosspoll_gateway.devices.issuer import Issuer, claims_of
from crosspoll_gateway.devices.mailboxes import inbox_prefix, mailbox_of, open_mailbox

REQUESTS = "$SYS.REQ.USER.AUTH"
ADMITTED_FOR = timedelta(hours=12)
"""The server then ends the connection, should every other way to cut it off have failed."""


async def answer(resources: Resources, issuer: Issuer, message: Msg) -> None:
    request, now = claims_of(message.data)["nats"], clock.now()
    token = request["connect_opts"].get("auth_token", "")
    about = {"sub": request["user_nkey"], "iat": int(now.timestamp())}
    verdict = {"error": "that is not a device's valid token"}
    if device := await _device_with(token, resources):
        mailbox = mailbox_of(device.token_hash)
        subject = delivery_subject(device.user, device.details.get("channel"))
        # It is gone after a restore, or a long absence.
        await open_mailbox(resources.log.jetstream, mailbox, subject, DeliverPolicy.ALL)
        until = min(now + ADMITTED_FOR, device.expires_at or now + ADMITTED_FOR)
        user = {
            "aud": ACCOUNT,
            "name": mailbox,
            "exp": int(until.timestamp()),
            "nats": {"type": "user", "version": 2, **_permissions(mailbox, inbox_prefix(token))},
        }
        verdict = {"jwt": issuer.sign(about | user)}
    response = {
        "aud": request["server_id"]["id"],
        "nats": {"type": "authorization_response", "version": 2, **verdict},
    }
    await message.respond(issuer.sign(about | response).encode())


async def _device_with(token: str, resources: Resources) -> Caller | None:
    try:
        caller = await holder_of(token, resources) if token else None
    except HTTPException:  # It is too early to say. NATS knows only yes and no.
        return None
    return caller if caller and caller.scope == "device" else None


def _permissions(mailbox: str, inbox: str) -> dict[str, object]:
    may_publish = [
        f"$JS.API.CONSUMER.MSG.NEXT.{DELIVERY}.{mailbox}",
        f"$JS.ACK.{DELIVERY}.{mailbox}.>",
    ]
    return {"pub": {"allow": may_publish}, "sub": {"allow": [f"{inbox}.>"]}}
