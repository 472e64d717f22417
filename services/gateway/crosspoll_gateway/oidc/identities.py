"""Which user a provider's subject is. Neither an address nor a name ever decides that."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime

from fastapi import HTTPException

from crosspoll_common.database import exclusively
from crosspoll_common.resources import Resources
from crosspoll_events.accounts import IdentityLinked, IdentityUnlinked, RoleChanged
from crosspoll_gateway import accounts
from crosspoll_gateway.access import refuse_to_judge_while_rebuilding
from crosspoll_gateway.inbox import tell
from crosspoll_gateway.oidc.admission import Claims, names_for
from crosspoll_gateway.oidc.terms import Terms

_LOCK = "linking an identity"


class Identities:
    def __init__(self, resources: Resources, terms: Terms) -> None:
        self._resources, self._terms = resources, terms
        self._turn = asyncio.Lock()

    async def admit(self, claims: Claims) -> str:
        """The user whom this person signs in as. A newcomer is given an account."""
        self._refuse_strangers(claims)
        if not (user := await self._user_of(claims)):
            async with self._alone():
                user = await self._user_of(claims) or await self._welcome(claims)
        [(operator, disabled_at)] = await self._resources.postgres.fetch(
            "SELECT operator, disabled_at FROM gateway.users WHERE user_id = $1", user
        )
        if disabled_at:
            raise HTTPException(403, f"Your account, {user}, is disabled. Ask the operator.")
        operators = self._terms.operators
        if operators and user != accounts.OWNER and operator != (claims in operators):
            await tell(self._resources, "gateway", user, RoleChanged(operator=not operator))
        return user

    async def link(self, user: str, claims: Claims) -> None:
        self._refuse_strangers(claims)
        async with self._alone():
            if (holder := await self._user_of(claims)) == user:
                return
            if holder or await self.linked_at(user):
                taken = holder or user
                raise HTTPException(
                    409,
                    f"{taken} is linked already. An operator can `crosspoll user unlink {taken}`.",
                )
            await self._link(user, claims)

    async def linked_at(self, user: str) -> datetime | None:
        query = "SELECT time FROM gateway.identities WHERE (user_id, issuer) = ($1, $2)"
        time: datetime | None = await self._resources.postgres.fetchval(
            query, user, self._terms.issuer
        )
        return time

    def _refuse_strangers(self, claims: Claims) -> None:
        if claims not in self._terms.users and claims not in self._terms.operators:
            who = claims.get("email") or "someone with no verified address"
            raise HTTPException(
                403,
                f"{self._terms.name} knows you as {who} (sub={claims['sub']}), who has not been "
                "let in here. Ask the operator.",
            )

    async def _user_of(self, claims: Claims) -> str | None:
        resources = self._resources
        for kind in (IdentityLinked, IdentityUnlinked):  # Or they would be given a second account.
            await refuse_to_judge_while_rebuilding(resources, kind)
        query = "SELECT user_id FROM gateway.identities WHERE (issuer, subject) = ($1, $2)"
        for (user,) in await resources.postgres.fetch(query, self._terms.issuer, claims["sub"]):
            if await accounts.user_exists(resources, user):  # The row trails an erasure.
                return str(user)
        return None

    async def _welcome(self, claims: Claims) -> str:
        operator = claims in self._terms.operators
        for name in names_for(claims):
            if await accounts.add_user(self._resources, name, operator=operator):
                break
        await self._link(name, claims)
        return name

    async def _link(self, user: str, claims: Claims) -> None:
        linked = IdentityLinked(issuer=self._terms.issuer, subject=claims["sub"])
        await tell(self._resources, "gateway", user, linked)

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        """Among all replicas. Each queues its own first, or those waiting would drain its pool."""
        async with self._turn, exclusively(self._resources.postgres, _LOCK):
            yield
