from fastapi import APIRouter

from crosspoll_client.insights import Insight
from crosspoll_gateway.access import Caller

routes = APIRouter(tags=["learning"])


async def insights(caller: Caller) -> list[Insight]:
    return []
