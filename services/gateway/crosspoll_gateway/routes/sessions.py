"""Signing a browser in and out, and handing a link to a phone."""

from datetime import datetime, timedelta

import segno
from fastapi import APIRouter, HTTPException, Request, Response

from crosspoll_client.web import QrCode, QrText, SignIn, SignInLink
from crosspoll_common.resources import Resources
from crosspoll_events.accounts import TokenRevoked
from crosspoll_events.subjects import event_filter
from crosspoll_gateway.access import (
    Caller,
    Signed,
    holder_of,
    is_still_valid,
    limit_rate,
    session_cookie,
)
from crosspoll_gateway.http import own_address
from crosspoll_gateway.inbox import submit_if_last_is, taken_in
from crosspoll_gateway.sessions import (
    BROWSER,
    SIGN_INS_A_MINUTE,
    begin_session,
    cookie_terms,
    end_session,
    refuse_other_sites,
)
from crosspoll_gateway.tokens import expiry, issue_token

routes = APIRouter(tags=["sessions"])

LINK_LASTS = timedelta(minutes=15)
SESSION_LASTS = timedelta(days=90)
LINKS_A_MINUTE = 30
QR_CODES_A_MINUTE = 30

_SESSION_ENDS = "session_ends"
"""Among a link's details: when the token that made it expires."""
_REFUSED = "That link or token is used, expired or unknown. `crosspoll open` gives a new link."


@routes.post("/sign-in-links", status_code=201)
async def make_sign_in_link(caller: Signed, request: Request) -> SignInLink:
    """Whoever opens it first, within 15 minutes, is signed in as the caller."""
    resources, expires_at = caller.resources, expiry(LINK_LASTS, caller.expires_at)
    assert expires_at
    await limit_rate(resources, f"sign-in-links:{caller.user}", LINKS_A_MINUTE)
    details = {_SESSION_ENDS: caller.expires_at.isoformat()} if caller.expires_at else {}
    code = await issue_token(
        resources, caller.user, "sign_in", BROWSER, not_after=expires_at, details=details
    )
    return SignInLink(url=f"{own_address(request)}/app/#code={code}", expires_at=expires_at)


@routes.post("/session", status_code=204)
async def sign_in(given: SignIn, request: Request, response: Response) -> None:
    """Exchange a link's code, or a token, for a cookie. It needs the header `X-Crosspoll`."""
    refuse_other_sites(request)
    resources: Resources = request.app.state.resources
    caller = await holder_of(given.token.strip(), resources)
    if not caller:
        raise HTTPException(401, _REFUSED)
    if caller.scope not in ("all", "sign_in"):
        raise HTTPException(403, f"This is a {caller.scope}'s token, which may not sign in.")
    await limit_rate(resources, f"sign-ins:{caller.user}", SIGN_INS_A_MINUTE)
    if caller.scope == "sign_in" and not await _use_up(caller):
        raise HTTPException(401, _REFUSED)
    await begin_session(request, response, caller.user, SESSION_LASTS, _latest_end(caller))


@routes.delete("/session", status_code=204)
async def sign_out(caller: Signed, request: Request, response: Response) -> None:
    """Revoke this browser's token. Any other kind of token is left as it is."""
    await end_session(caller)
    response.delete_cookie(session_cookie(caller.resources), **cookie_terms(request))


@routes.post("/qr-codes")
async def draw_qr_code(caller: Signed, given: QrText) -> QrCode:
    """A POST, since the text is often a secret, and URLs are logged."""
    await limit_rate(caller.resources, f"qr-codes:{caller.user}", QR_CODES_A_MINUTE)
    return QrCode(image=segno.make_qr(given.text).svg_data_uri(light="#fff", omitsize=True))


def _latest_end(caller: Caller) -> datetime | None:
    if caller.scope != "sign_in":
        return caller.expires_at
    ends = caller.details.get(_SESSION_ENDS)
    return datetime.fromisoformat(ends) if ends else None


async def _use_up(link: Caller) -> bool:
    """True for one caller alone: the log refuses a revocation if another came since the check."""
    resources, user = link.resources, link.user
    revoked = TokenRevoked(token_hash=link.token_hash)
    while True:
        latest = await resources.log.last(event_filter(user=user, type_name=TokenRevoked.name))
        sequence = latest.sequence if latest else 0
        if not await taken_in(resources, "gateway", user, sequence):
            raise HTTPException(503, "Tokens are still being read from the log. Try again shortly.")
        if not await is_still_valid(link):
            return False
        if await submit_if_last_is(resources, user, revoked, sequence):
            return True
