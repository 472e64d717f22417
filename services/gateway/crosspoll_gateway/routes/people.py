"""Users and their tokens."""

from fastapi import APIRouter, HTTPException

from crosspoll_client.fields import Name
from crosspoll_client.models import Credentials, NewUser
from crosspoll_gateway import accounts, tokens
from crosspoll_gateway.access import Operator

routes = APIRouter(tags=["people"])


@routes.post("/users", status_code=201)
async def add_user(caller: Operator, new: NewUser) -> Credentials:
    """The token is shown this once."""
    if not await accounts.add_user(caller.resources, new.name, operator=new.operator):
        raise HTTPException(409, f"There is already a user {new.name}. Choose another name.")
    return await issue_token(caller, new.name)


@routes.post("/users/{user}/tokens", status_code=201)
async def issue_token(caller: Operator, user: Name) -> Credentials:
    if not await accounts.user_exists(caller.resources, user):
        raise HTTPException(404, f"There is no user {user}. `crosspoll user add` makes one.")
    return Credentials(user=user, token=await tokens.issue_token(caller.resources, user))
