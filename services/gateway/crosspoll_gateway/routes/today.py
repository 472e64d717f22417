"""What the web app shows of the day."""

from fastapi import APIRouter

from crosspoll_client.web import Day
from crosspoll_events.frames import ContextFrame
from crosspoll_gateway.access import Signed

routes = APIRouter(tags=["today"])


@routes.get("/today")
async def show_day(caller: Signed) -> Day:
    """The rest of today and tomorrow, the tasks that are due, and the weather."""
    latest = await caller.resources.postgres.fetchval(
        "SELECT frame FROM collector.frames_v1 WHERE user_id = $1 ORDER BY time DESC LIMIT 1",
        caller.user,
    )
    if not latest:
        return Day()
    frame = ContextFrame.model_validate(latest)
    return Day(
        today=frame.calendar.today_remaining,
        tomorrow=frame.calendar.tomorrow_preview,
        overdue=frame.tasks.overdue,
        due_soon=frame.tasks.due_soon,
        weather=frame.environment.weather,
        has_sources=bool(frame.observations),
    )
