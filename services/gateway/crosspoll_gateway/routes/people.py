"""Users and their tokens. Under /me is what anyone may do for themselves."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException

from crosspoll_client.fields import Key, Name
from crosspoll_client.models import Credentials, NewUser
from crosspoll_client.people import Account, Confirmation, Erasure, NewToken, Token
from crosspoll_common.errors import Problem
from crosspoll_common.resources import Resources
from crosspoll_events.accounts import IdentityUnlinked, UserDisabled, UserEnabled
from crosspoll_gateway import accounts, erasure, people, tokens
from crosspoll_gateway.access import Caller, Operator, Signed
from crosspoll_gateway.accounts import OWNER
from crosspoll_gateway.http import JsonLines
from crosspoll_gateway.inbox import tell
from crosspoll_gateway.personal_export import export_lines

routes = APIRouter(tags=["people"])

MOST_TOKENS = 100


async def _existing(caller: Operator, user: Name) -> str:
    if not await accounts.user_exists(caller.resources, user):
        raise HTTPException(404, f"There is no user {user}. `crosspoll user list` shows them.")
    return user


Existing = Annotated[str, Depends(_existing)]


@routes.get("/users")
async def list_users(caller: Operator) -> list[Account]:
    return await people.everyone(caller.resources)


@routes.post("/users", status_code=201)
async def add_user(caller: Operator, new: NewUser) -> Credentials:
    """The token is shown this once."""
    resources = caller.resources
    if not await accounts.add_user(resources, new.name, operator=new.operator):
        if await resources.log.tombstones.of(new.name):
            raise HTTPException(409, f"{new.name} was erased, which retires the name. Use another.")
        raise HTTPException(409, f"There is already a user {new.name}. Choose another name.")
    return await _issue(caller, new.name, NewToken())


@routes.post("/users/{user}/disable", status_code=204)
async def disable_user(caller: Operator, user: Existing) -> None:
    """Their tokens stop working, and nothing is read, asked, run or sent for them."""
    if user == OWNER:
        raise HTTPException(409, "The owner cannot be disabled, so that someone can always get in.")
    await tell(caller.resources, "gateway", user, UserDisabled())


@routes.post("/users/{user}/enable", status_code=204)
async def enable_user(caller: Operator, user: Existing) -> None:
    await tell(caller.resources, "gateway", user, UserEnabled())


@routes.delete("/users/{user}/identity", status_code=204)
async def unlink_user(caller: Operator, user: Existing) -> None:
    """They can no longer sign in as this user through the OpenID provider."""
    _leave_owner_to_owner(caller, user, "unlink the owner")
    await tell(caller.resources, "gateway", user, IdentityUnlinked())


@routes.get("/users/{user}/tokens")
async def list_tokens(caller: Operator, user: Existing) -> list[Token]:
    return await people.tokens_of(caller.resources, user)


@routes.post("/users/{user}/tokens", status_code=201)
async def issue_token(caller: Operator, user: Existing, new: NewToken | None = None) -> Credentials:
    """The token is shown this once."""
    _leave_owner_to_owner(caller, user, "issue the owner's tokens")
    return await _issue(caller, user, new or NewToken())


@routes.delete("/users/{user}/tokens/{token_id}", status_code=204)
async def revoke_token(caller: Operator, user: Existing, token_id: Key) -> None:
    _leave_owner_to_owner(caller, user, "revoke the owner's tokens")
    await _revoke(caller.resources, user, token_id)


@routes.delete("/users/{user}")
async def erase_user(caller: Operator, user: Name, confirmation: Confirmation) -> Erasure:
    """For good. Asking again tells how far it has got."""
    _leave_owner_to_owner(caller, user, "erase the owner")
    if not await caller.resources.log.tombstones.of(user):
        await _existing(caller, user)
    return await _erase(caller.resources, user, confirmation)


@routes.get("/erasures")
async def list_erasures(caller: Operator) -> list[Erasure]:
    return await erasure.erasures(caller.resources)


@routes.get("/me/tokens")
async def list_own_tokens(caller: Signed) -> list[Token]:
    return await people.tokens_of(caller.resources, caller.user)


@routes.post("/me/tokens", status_code=201)
async def issue_own_token(caller: Signed, new: NewToken) -> Credentials:
    """The token is shown this once."""
    return await _issue(caller, caller.user, new)


@routes.delete("/me/tokens/{token_id}", status_code=204)
async def revoke_own_token(caller: Signed, token_id: Key) -> None:
    await _revoke(caller.resources, caller.user, token_id)


@routes.get("/me/export", response_class=JsonLines)
async def export_own_data(caller: Signed) -> JsonLines:
    """All that is held about the caller. Its last line has `end`; without that, it broke off."""
    response = JsonLines(export_lines(caller.resources, caller.user))
    response.headers["Content-Disposition"] = f'attachment; filename="{caller.user}.jsonl"'
    return response


@routes.delete("/me")
async def erase_self(caller: Signed, confirmation: Confirmation) -> Erasure:
    """For good. The owner is left with a new, empty account; anyone else, with none."""
    return await _erase(caller.resources, caller.user, confirmation)


async def _issue(caller: Caller, user: str, new: NewToken) -> Credentials:
    resources = caller.resources
    if len(await people.tokens_of(resources, user)) >= MOST_TOKENS:
        raise HTTPException(409, f"{user} has {MOST_TOKENS} tokens, the limit. Revoke one first.")
    end = tokens.expiry(timedelta(days=new.days) if new.days else None, caller.expires_at)
    token = await tokens.issue_token(resources, user, new.scope, new.name, not_after=end)
    return Credentials(user=user, token=token, expires_at=end)


async def _revoke(resources: Resources, user: str, token_id: str) -> None:
    held = await people.tokens_by_hash(resources, user)
    if not (token_hash := next((key for key in held if held[key].id == token_id), None)):
        raise HTTPException(404, f"{user} has no token with that id. List the tokens to see them.")
    del held[token_hash]
    if not any(token.scope == "all" and not token.expires_at for token in held.values()):
        _refuse_to_lock_out(resources, user)
    await tokens.revoke_token(resources, user, token_hash)


async def _erase(resources: Resources, user: str, confirmation: Confirmation) -> Erasure:
    if confirmation.confirm != user:
        raise Problem(f"Nothing was erased. To erase {user} for good, confirm with that name.")
    _refuse_to_lock_out(resources, user)
    return await erasure.erase(resources, user)


def _leave_owner_to_owner(caller: Caller, user: str, deed: str) -> None:
    if user == OWNER and caller.user != OWNER:
        raise HTTPException(403, f"Only the owner may {deed}.")


def _refuse_to_lock_out(resources: Resources, user: str) -> None:
    if user == OWNER and not resources.config.owner_token:
        raise HTTPException(409, "That would lock the owner out. Set CROSSPOLL_OWNER_TOKEN first.")
