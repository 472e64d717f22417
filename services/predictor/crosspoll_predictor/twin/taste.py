"""How the person likes to be written to, as the preferences service has learned it."""

from crosspoll_events.frames import ContextFrame
from crosspoll_events.preferences import ANY, OWN, Preference
from crosspoll_events.tastes import InForce, may_be_shared, tastes_for

EVENTS = InForce.EVENTS
MOST_TASTES = 8


class Taste(InForce):
    def bearing_on(self, frame: ContextFrame) -> list[Preference]:
        return self.tastes_for(_names_in(frame))[-MOST_TASTES:]

    def shareable(self, frame: ContextFrame, *, has_local_sources: bool) -> list[Preference]:
        """Those that a hosted model may be told. `frame` is the one that it may see."""
        shareable = (
            taste
            for taste in self.preferences.values()
            if may_be_shared(taste, has_local_sources=has_local_sources)
        )
        return tastes_for(shareable, OWN, ANY, _names_in(frame))[-MOST_TASTES:]


def _names_in(frame: ContextFrame) -> str:
    """Wherever a company or a contact might come up."""
    calendar, tasks = frame.calendar, frame.tasks
    events = (*calendar.today_remaining, *calendar.tomorrow_preview)
    return "\n".join(
        [
            *(event.summary for event in events),
            *(f"{person.name} {person.email}" for event in events for person in event.people),
            *(task.title for task in (*tasks.overdue, *tasks.due_soon)),
            *(f"{said.author} {said.text}" for said in frame.conversation.last_messages),
            *(signal.text for signal in frame.environment.signals),
        ]
    )
