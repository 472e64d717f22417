"""Signing a browser in and out, and handing a link to a phone."""

from datetime import timedelta
from typing import Any

import segno
from fastapi import APIRouter, HTTPException, Request, Response

from crosspoll_client.web import QrCode, QrText, SignIn, SignInLink
from crosspoll_common import clock
from crosspoll_common.resources import Resources
from crosspoll_events.accounts import TokenRevoked
from crosspoll_events.subjects import event_filter
from crosspoll_gateway.access import (
    CSRF_HEADER,
    Caller,
    Signed,
    holder_of,
    is_still_valid,
    limit_rate,
    session_cookie,
)
from crosspoll_gateway.inbox import submit_if_last_is, taken_in
from crosspoll_gateway.tokens import issue_token, revoke_token

routes = APIRouter(tags=["sessions"])

LINK_LASTS = timedelta(minutes=15)
SESSION_LASTS = timedelta(days=90)
BROWSER = "browser"
LINKS_A_MINUTE = SIGN_INS_A_MINUTE = 30
QR_CODES_A_MINUTE = 30

_REFUSED = "That link or token is used, expired or unknown. `crosspoll open` gives a new link."


@routes.post("/sign-in-links", status_code=201)
async def make_sign_in_link(caller: Signed, request: Request) -> SignInLink:
    """Whoever opens it first, within 15 minutes, is signed in as the caller."""
    resources, expires_at = caller.resources, clock.now() + LINK_LASTS
    await limit_rate(resources, f"sign-in-links:{caller.user}", LINKS_A_MINUTE)
    code = await issue_token(resources, caller.user, "sign_in", BROWSER, lasts=LINK_LASTS)
    base = (resources.config.public_url or str(request.base_url)).rstrip("/")
    return SignInLink(url=f"{base}/app/#code={code}", expires_at=expires_at)


@routes.post("/session", status_code=204)
async def sign_in(given: SignIn, request: Request, response: Response) -> None:
    """Exchange a link's code, or a token, for a cookie. It needs the header `X-Crosspoll`."""
    # Or another site could sign the person in to an account of its own, and read what they add.
    is_ours = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
    if not (is_ours and CSRF_HEADER in request.headers):
        raise HTTPException(403, f"To sign in, send the header {CSRF_HEADER} from our own page.")
    resources: Resources = request.app.state.resources
    caller = await holder_of(given.token.strip(), resources)
    if not caller:
        raise HTTPException(401, _REFUSED)
    if caller.scope not in ("all", "sign_in"):
        raise HTTPException(403, f"This is a {caller.scope}'s token, which may not sign in.")
    await limit_rate(resources, f"sign-ins:{caller.user}", SIGN_INS_A_MINUTE)
    if caller.scope == "sign_in" and not await _use_up(caller):
        raise HTTPException(401, _REFUSED)
    if earlier := request.cookies.get(session_cookie(resources)):
        await _end_session(await holder_of(earlier, resources))
    token = await issue_token(resources, caller.user, "all", BROWSER, lasts=SESSION_LASTS)
    response.set_cookie(value=token, max_age=int(SESSION_LASTS.total_seconds()), **_cookie(request))


@routes.delete("/session", status_code=204)
async def sign_out(caller: Signed, request: Request, response: Response) -> None:
    """Revoke this browser's token. Any other kind of token is left as it is."""
    await _end_session(caller)
    response.delete_cookie(**_cookie(request))


@routes.post("/qr-codes")
async def draw_qr_code(caller: Signed, given: QrText) -> QrCode:
    """A POST, since the text is often a secret, and URLs are logged."""
    await limit_rate(caller.resources, f"qr-codes:{caller.user}", QR_CODES_A_MINUTE)
    return QrCode(image=segno.make_qr(given.text).svg_data_uri(light="#fff", omitsize=True))


async def _end_session(caller: Caller | None) -> None:
    if caller and caller.holder == BROWSER:
        await revoke_token(caller.resources, caller.user, caller.token_hash)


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


def _cookie(request: Request) -> dict[str, Any]:
    # Behind a TLS proxy we are spoken to in plain HTTP, but the browser says what it sees.
    origin = request.headers.get("Origin", str(request.base_url))
    return {
        "key": session_cookie(request.app.state.resources),
        "path": "/v1",
        "httponly": True,
        "samesite": "strict",
        "secure": origin.startswith("https://"),
    }
