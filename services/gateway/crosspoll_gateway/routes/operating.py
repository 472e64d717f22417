"""What only an operator may do."""

import json
from collections.abc import AsyncGenerator, Sequence
from typing import Literal

from fastapi import APIRouter, HTTPException

from crosspoll_client.models import Credentials, Name, NewUser
from crosspoll_common import operations, requests
from crosspoll_common.errors import Problem
from crosspoll_common.resources import Resources
from crosspoll_common.service import SERVICES
from crosspoll_gateway import accounts
from crosspoll_gateway.access import Operator
from crosspoll_gateway.http import JsonLines

routes = APIRouter(tags=["operating"])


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
    return Credentials(user=user, token=await accounts.issue_token(caller.resources, user))


@routes.post("/replay/{operation}", response_class=JsonLines)
async def replay(
    caller: Operator, operation: Literal["verify", "rebuild"], service: str | None = None
) -> JsonLines:
    """Each service in turn reports its progress, then a result with its `checkpoint`."""
    return JsonLines(_reports(caller.resources, operation, _chosen(service)))


def _chosen(service: str | None) -> Sequence[str]:
    if service is not None and service not in SERVICES:
        raise Problem(f"There is no service {service!r}. They are {', '.join(SERVICES)}.")
    return [service] if service else SERVICES


async def _reports(
    resources: Resources, operation: str, services: Sequence[str]
) -> AsyncGenerator[bytes, None]:
    for service in services:
        subject = operations.subject(service, operation)
        absent = f"The {service} service does not answer. Start it, then try again."
        async for report in requests.ask(resources.log.nats, subject, absent=absent):
            yield json.dumps({"service": service} | report).encode()
