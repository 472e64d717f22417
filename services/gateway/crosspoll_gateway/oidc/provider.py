"""The authorization code flow with PKCE, by Authlib, and its failures in a person's words."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from email.utils import parsedate_to_datetime

import httpx2
import structlog
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import MismatchingIssuerError, OAuthError
from authlib.integrations.starlette_client import StarletteIntegration, StarletteOAuth2App
from fastapi import HTTPException
from joserfc.errors import JoseError

from crosspoll_common import clock
from crosspoll_gateway.oidc.admission import Claims, vouched_for
from crosspoll_gateway.oidc.attempts import Attempt
from crosspoll_gateway.oidc.terms import Terms

logger = structlog.get_logger()

CLOCKS_AGREE_WITHIN = timedelta(minutes=2)
PATIENCE_SECONDS = 10
# Short, so that a person is not sent to a provider that has gone down, and new keys are soon seen.
REDISCOVER_SECONDS = 10


class CodeRefused(HTTPException):
    def __init__(self) -> None:
        super().__init__(400, "That sign-in is used or has expired. Start again.")


class Provider:
    """Each failure is an `HTTPException`. None of the provider's tokens is kept."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self._discovery_url = f"{terms.issuer.rstrip('/')}/.well-known/openid-configuration"
        self._tls = httpx2.create_ssl_context()
        self._client: StarletteOAuth2App | None = None
        self._stale_at = 0.0

    async def address_for(self, attempt: Attempt, *, afresh: bool) -> str:
        async with self._asking() as client:
            request = await client.create_authorization_url(
                attempt.redirect_uri,
                state=attempt.state,
                nonce=attempt.nonce,
                code_verifier=attempt.verifier,
                **({"prompt": "login"} if afresh else {}),
            )
        return str(request["url"])

    async def claims_for(self, attempt: Attempt, code: str) -> Claims:
        async with self._asking() as client:
            token = await client.fetch_access_token(
                attempt.redirect_uri, code=code, code_verifier=attempt.verifier
            )
            leeway = int(CLOCKS_AGREE_WITHIN.total_seconds())
            signed = await client.parse_id_token(token, attempt.nonce, leeway=leeway)
            if not (signed and signed["sub"] and signed["sub"].isprintable()):
                raise self._failure("did not say who you are")
            token["userinfo"] = signed  # Authlib checks that the rest is about the same subject.
            has_more = "userinfo_endpoint" in client.server_metadata
            more = await client.userinfo(token=token) if has_more else {}
        return vouched_for(more) | vouched_for(signed)

    async def check(self, redirect_uri: str) -> None:
        """All that can be tried with nobody signing in."""
        async with self._asking() as client:
            await client.fetch_jwk_set(force=True)
            answer = await client.get(self._discovery_url, withhold_token=True)
            date = answer.headers.get("Date")
            if date and abs(parsedate_to_datetime(date) - clock.now()) > CLOCKS_AGREE_WITHIN:
                raise self._skew()
        with suppress(CodeRefused):  # It looks at the code only once it knows the client.
            await self.claims_for(Attempt.new(redirect_uri), "crosspoll-doctor")

    @asynccontextmanager
    async def _asking(self) -> AsyncIterator[StarletteOAuth2App]:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                if not self._client or time.monotonic() > self._stale_at:
                    self._client = await self._discover()
                    self._stale_at = time.monotonic() + REDISCOVER_SECONDS
                yield self._client
        except HTTPException:
            raise
        except Exception as error:  # Authlib meets a garbled answer with errors of any kind.
            refusal = self._explain(error)
            if not isinstance(refusal, CodeRefused):
                logger.warning("oidc failed", error=type(error).__name__, why=refusal.detail)
            raise refusal from None

    async def _discover(self) -> StarletteOAuth2App:
        terms = self.terms
        client = StarletteOAuth2App(
            StarletteIntegration("oidc"),
            client_id=terms.client_id,
            client_secret=terms.client_secret or None,
            issuer=terms.issuer,
            server_metadata_url=self._discovery_url,
            client_kwargs={
                "scope": terms.scopes,
                "code_challenge_method": "S256",
                "verify": self._tls,
                "timeout": PATIENCE_SECONDS,
                "trust_env": terms.issuer.startswith("https:"),  # No proxy for this machine.
            },
        )
        methods = (await client.load_server_metadata()).get("token_endpoint_auth_methods_supported")
        if terms.client_secret and methods and "client_secret_basic" not in methods:
            client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
        return client

    def _explain(self, error: Exception) -> HTTPException:
        match error, error.__cause__:
            case httpx2.TransportError() | TimeoutError(), _:
                return self._failure("cannot be reached, or its certificate is not trusted")
            case httpx2.HTTPStatusError(response=response), _:
                return self._failure(f"answered {response.status_code} at {response.url.path}")
            case MismatchingIssuerError(), _:
                return self._failure("calls itself by another address than server.oidc_issuer")
            case _, JoseError() as cause if getattr(cause, "claim", "") in ("exp", "iat", "nbf"):
                return self._skew()
            case OAuthError(error="invalid_grant"), _:
                return CodeRefused()
            case OAuthError(error="invalid_client" | "unauthorized_client"), _:
                return self._failure("refuses server.oidc_client_id or server.oidc_client_secret")
            case AuthlibBaseError(error=code) | JoseError(error=code), _:
                return self._failure(f"gave an answer that cannot be accepted ({code!s:.40})")
        return self._failure("gave an answer that cannot be read")

    def _skew(self) -> HTTPException:
        minutes = CLOCKS_AGREE_WITHIN // timedelta(minutes=1)
        return self._failure(f"and the gateway have clocks that differ by over {minutes} minutes")

    def _failure(self, what: str) -> HTTPException:
        return HTTPException(502, f"{self.terms.name} {what}.")
