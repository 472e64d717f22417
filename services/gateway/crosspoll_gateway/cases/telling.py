from crosspoll_events.envelope import Event
from crosspoll_gateway import inbox
from crosspoll_gateway.access import Caller
from crosspoll_gateway.cases.reading import SERVICE


async def tell(caller: Caller, data: Event) -> None:
    await inbox.tell(caller.resources, SERVICE, caller.user, data)
