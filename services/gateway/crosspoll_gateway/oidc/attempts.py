"""A sign-in that is under way. The browser carries it, sealed, so any replica can finish it."""

from contextlib import suppress
from datetime import timedelta
from secrets import token_urlsafe
from typing import Self

from pydantic import AwareDatetime

from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_common.secrets import Secrets
from crosspoll_events.model import Model

ATTEMPT_LASTS = timedelta(minutes=15)
_SEALED_FOR = "a sign-in"  # No user can have this name.


class Attempt(Model):
    state: str
    nonce: str
    verifier: str
    redirect_uri: str
    expires_at: AwareDatetime
    linking: str
    """The hash of the session whose user is to be linked. Empty for a plain sign-in."""

    @classmethod
    def new(cls, redirect_uri: str, linking: str = "") -> Self:
        return cls(
            state=token_urlsafe(32),
            nonce=token_urlsafe(32),
            verifier=token_urlsafe(48),
            redirect_uri=redirect_uri,
            expires_at=clock.now() + ATTEMPT_LASTS,
            linking=linking,
        )

    def seal(self, secrets: Secrets) -> str:
        return secrets.seal(self.model_dump_json(), _SEALED_FOR)

    @classmethod
    def unseal(cls, sealed: str, secrets: Secrets) -> Self | None:
        """None if it is not ours, or too old."""
        with suppress(Problem):
            attempt = cls.model_validate_json(secrets.open(sealed, _SEALED_FOR))
            if clock.now() < attempt.expires_at:
                return attempt
        return None
