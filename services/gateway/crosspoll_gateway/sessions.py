"""A browser's session: a token of its own, in a cookie."""

from datetime import datetime, timedelta
from typing import Any

from fastapi import HTTPException, Request, Response

from crosspoll_common.resources import Resources
from crosspoll_gateway.access import (
    CSRF_HEADER,
    RENEWABLE,
    Caller,
    holder_of,
    is_from_our_page,
    session_cookie,
)
from crosspoll_gateway.tokens import issue_token, revoke_token

BROWSER = "browser"
SIGN_INS_A_MINUTE = 30


def refuse_other_sites(request: Request) -> None:
    """Or one could sign the person in to an account of its own, and read what they add."""
    if not is_from_our_page(request):
        raise HTTPException(403, f"To sign in, send the header {CSRF_HEADER} from our own page.")


async def begin_session(
    request: Request, response: Response, user: str, lasts: timedelta, not_after: datetime | None
) -> None:
    resources: Resources = request.app.state.resources
    cookie = session_cookie(resources)
    if earlier := request.cookies.get(cookie):
        await end_session(await holder_of(earlier, resources))
    details = {} if not_after else {RENEWABLE: "yes"}
    token = await issue_token(
        resources, user, "all", BROWSER, lasts=lasts, not_after=not_after, details=details
    )
    response.set_cookie(cookie, token, int(lasts.total_seconds()), **cookie_terms(request))


async def end_session(caller: Caller | None) -> None:
    if caller and caller.holder == BROWSER:
        await revoke_token(caller.resources, caller.user, caller.token_hash)


def cookie_terms(request: Request) -> dict[str, Any]:
    # Behind a TLS proxy we are spoken to in plain HTTP, but the browser says what it sees.
    origin = request.headers.get("Origin", str(request.base_url))
    return {
        "path": "/v1",
        "httponly": True,
        "samesite": "strict",
        "secure": origin.startswith("https://"),
    }
