"""Signing in through the team's OpenID provider.

Our own page both starts and finishes it, so the cookies stay strict and it can show any refusal.
"""

import re
from typing import Annotated
from urllib.parse import parse_qsl, quote

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from crosspoll_client.web import (
    LinkedIdentity,
    ProviderAnswer,
    ProviderSignIn,
    ProviderVisit,
    SignInOptions,
)
from crosspoll_common.resources import Resources
from crosspoll_gateway.access import RENEWABLE, Signed, holder_of, limit_rate, session_cookie
from crosspoll_gateway.http import own_address
from crosspoll_gateway.oidc import CALLBACK, Oidc
from crosspoll_gateway.oidc.attempts import ATTEMPT_LASTS, Attempt
from crosspoll_gateway.sessions import (
    SIGN_INS_A_MINUTE,
    begin_session,
    cookie_terms,
    refuse_other_sites,
)

routes = APIRouter(tags=["sessions"])

_NOT_BEGUN_HERE = (
    "That sign-in took too long, or began in another browser or at another address. Start again."
)


async def _if_configured(request: Request) -> Oidc | None:
    oidc: Oidc | None = request.app.state.oidc
    return oidc


MaybeOidc = Annotated[Oidc | None, Depends(_if_configured)]


async def _configured(oidc: MaybeOidc) -> Oidc:
    if not oidc:
        raise HTTPException(404, "There is no provider here. An operator sets server.oidc_issuer.")
    return oidc


Configured = Annotated[Oidc, Depends(_configured)]


@routes.get("/sign-in-options")
async def list_sign_in_options(oidc: MaybeOidc) -> SignInOptions:
    return SignInOptions(provider=oidc.terms.name if oidc else None)


@routes.post("/oidc/start", dependencies=[Depends(refuse_other_sites)])
async def start_provider_sign_in(
    given: ProviderSignIn, oidc: Configured, request: Request, response: Response
) -> ProviderVisit:
    """It sets a cookie, without which the provider's answer is refused."""
    return await _start(oidc, request, response, afresh=given.afresh)


@routes.get("/oidc/callback", include_in_schema=False)
async def return_from_provider(request: Request) -> Response:
    """Hands the answer to our page, in the fragment, which is neither cached nor sent on."""
    query = request.scope["query_string"]
    return RedirectResponse(
        f"/app/#oidc={quote(query, safe='')}", 303, {"Cache-Control": "no-store"}
    )


@routes.post("/oidc/finish", status_code=204, dependencies=[Depends(refuse_other_sites)])
async def finish_provider_sign_in(
    given: ProviderAnswer, oidc: Configured, request: Request, response: Response
) -> None:
    """Exchange the provider's answer for a session's cookie, or for a link to the caller."""
    resources: Resources = request.app.state.resources
    answer, cookie = dict(parse_qsl(given.query)), _attempt_cookie(resources)
    attempt = Attempt.unseal(request.cookies.get(cookie, ""), resources.secrets)
    if not attempt or answer.get("state") != attempt.state:
        raise HTTPException(400, _NOT_BEGUN_HERE)
    if "code" not in answer:
        raise HTTPException(403, _denial(oidc.terms.name, answer.get("error", "")))
    claims = await oidc.provider.claims_for(attempt, answer["code"])
    if attempt.linking:
        caller = await holder_of(request.cookies.get(session_cookie(resources), ""), resources)
        if not caller or caller.token_hash != attempt.linking:
            raise HTTPException(400, _NOT_BEGUN_HERE)
        await oidc.identities.link(caller.user, claims)
    else:
        user = await oidc.identities.admit(claims)
        await limit_rate(resources, f"sign-ins:{user}", SIGN_INS_A_MINUTE)
        await begin_session(request, response, user, oidc.terms.session_lasts, not_after=None)
    response.delete_cookie(cookie, **cookie_terms(request))


@routes.get("/me/identity")
async def show_own_identity(caller: Signed, oidc: MaybeOidc) -> LinkedIdentity:
    if not oidc:
        return LinkedIdentity()
    linked_at = await oidc.identities.linked_at(caller.user)
    return LinkedIdentity(provider=oidc.terms.name, linked_at=linked_at)


@routes.post("/me/identity")
async def start_linking(
    caller: Signed, oidc: Configured, request: Request, response: Response
) -> ProviderVisit:
    """Let the caller sign in through the provider from now on. It ends as a sign-in does."""
    if RENEWABLE not in caller.details:  # A link is for good, so it would outlive any other.
        message = "To link, sign this browser in with a token that does not expire, or its link."
        raise HTTPException(403, message)
    return await _start(oidc, request, response, afresh=True, linking=caller.token_hash)


async def _start(
    oidc: Oidc, request: Request, response: Response, *, afresh: bool, linking: str = ""
) -> ProviderVisit:
    resources: Resources = request.app.state.resources
    attempt = Attempt.new(own_address(request) + CALLBACK, linking)
    url = await oidc.provider.address_for(attempt, afresh=afresh)
    sealed, seconds = attempt.seal(resources.secrets), int(ATTEMPT_LASTS.total_seconds())
    response.set_cookie(_attempt_cookie(resources), sealed, seconds, **cookie_terms(request))
    return ProviderVisit(url=url)


def _attempt_cookie(resources: Resources) -> str:
    return f"{session_cookie(resources)}-attempt"


def _denial(provider: str, error: str) -> str:
    if error == "access_denied":
        return f"The sign-in was cancelled, or {provider} denied it."
    code = error if re.fullmatch("[a-z_]{1,40}", error) else "no reason given"
    return f"{provider} refused the sign-in ({code}). Tell the operator."
