"""Users, their tokens, and all that is held about them."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field

from crosspoll_client.fields import Name, Request
from crosspoll_client.models import Credentials
from crosspoll_client.transport import Transport, segment
from crosspoll_events.model import Model


class Account(Model):
    name: str
    operator: bool
    added_at: AwareDatetime
    disabled_at: AwareDatetime | None = None
    tokens: int
    """How many they have that are neither revoked nor expired."""


class NewToken(Request):
    name: Name = "token"
    """What it is for. A plugin's cards are proposed under this name."""
    scope: Literal["all", "plugin"] = "all"
    """`plugin` may propose cards and use the hooks under its name, and do nothing else."""
    days: Annotated[int, Field(ge=1, le=3_650)] | None = None
    """Until it expires. It never outlives the token that asks for it."""


class Token(Model):
    id: str
    """Names it in order to revoke it, and grants nothing."""
    name: str
    scope: str
    issued_at: AwareDatetime
    expires_at: AwareDatetime | None = None


class Confirmation(Request):
    confirm: Name
    """The name of the user to erase."""


class Erasure(Model):
    user: str
    account_id: str
    erased_at: AwareDatetime
    finished: bool
    """Until it is, the gateway goes on with it by itself."""
    waiting_for: tuple[str, ...] = ()
    """The services that are down or behind, and so still hold rows."""


class Ceilings(Model):
    at_most: dict[str, float]
    at_least: dict[str, float]
    among: dict[str, tuple[str, ...]]


class PeopleApi(Transport):
    """Where `user` may be left out, it is the caller. Naming one takes an operator's token."""

    def users(self) -> list[Account]:
        return [Account.model_validate(account) for account in self.call("GET", "/users")]

    def add_user(self, name: str, *, operator: bool = False) -> Credentials:
        user = {"name": name, "operator": operator}
        return Credentials.model_validate(self.call("POST", "/users", json=user))

    def disable_user(self, user: str) -> None:
        self.call("POST", f"{_path(user)}/disable")

    def enable_user(self, user: str) -> None:
        self.call("POST", f"{_path(user)}/enable")

    def unlink_user(self, user: str) -> None:
        """Part them from their identity at the OpenID provider."""
        self.call("DELETE", f"{_path(user)}/identity")

    def tokens(self, user: str | None = None) -> list[Token]:
        return [Token.model_validate(token) for token in self.call("GET", f"{_path(user)}/tokens")]

    def issue_token(
        self,
        user: str | None = None,
        *,
        name: str = "token",
        scope: str = "all",
        days: int | None = None,
    ) -> Credentials:
        new = {"name": name, "scope": scope, "days": days}
        return Credentials.model_validate(self.call("POST", f"{_path(user)}/tokens", json=new))

    def revoke_token(self, token_id: str, user: str | None = None) -> None:
        self.call("DELETE", f"{_path(user)}/tokens/{segment(token_id)}")

    def ceilings(self) -> Ceilings:
        return Ceilings.model_validate(self.call("GET", "/settings/ceilings"))

    def export(self) -> Iterator[dict[str, Any]]:
        """All that is held about the caller, in the lines that docs/people.md describes."""
        return self.stream("GET", "/me/export")

    def erase(self, user: str | None = None, *, confirm: str) -> Erasure:
        """For good. `confirm` is the name of the user who is erased."""
        return Erasure.model_validate(self.call("DELETE", _path(user), json={"confirm": confirm}))

    def erasures(self) -> list[Erasure]:
        return [Erasure.model_validate(erasure) for erasure in self.call("GET", "/erasures")]


def _path(user: str | None) -> str:
    return "/me" if user is None else f"/users/{segment(user)}"
