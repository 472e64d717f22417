"""A small service for testing the runtime. Its state is the exact order of all that it applied."""

from datetime import datetime

from pydantic import AwareDatetime, Field

from crosspoll_common.projection import Table
from crosspoll_common.rules import Job, Rules, State, Timer
from crosspoll_events import EVENT_TYPES
from crosspoll_events.envelope import Event, Firing, Origin, Retention


class Noted(Event):
    retention = Retention.CONTEXT

    text: str
    echoes: int = 1
    alarm: AwareDatetime | None = None
    errand: bool = False


class Echoed(Event):
    retention = Retention.PREDICTIONS

    text: str


class DiaryWoke(Firing):
    retention = Retention.CONTEXT


class ErrandRun(Event):
    retention = Retention.CONTEXT

    text: str


# They are no part of the product's contract, so they are registered only while a test needs them.
TYPES = {kind.name: EVENT_TYPES.pop(kind.name) for kind in (Noted, Echoed, DiaryWoke, ErrandRun)}

NOTES = Table("notes", ("text", "echoed"), Retention.CONTEXT)
BUGS = set()
"""The texts that `decide` chokes on."""


class Diary(State):
    lines: list[str] = Field(default_factory=list)
    alarms: list[datetime] = Field(default_factory=list)
    errands: dict[str, Origin] = Field(default_factory=dict)


def evolve(state, event):
    match data := event.data:
        case Noted():
            state.lines.append(data.text)
            state.alarms += [data.alarm] if data.alarm else []
            state.errands |= {data.text: event.origin} if data.errand else {}
        case Echoed():
            state.lines.append(f"echo {data.text}")
        case DiaryWoke():
            state.alarms = [alarm for alarm in state.alarms if alarm > event.time]
        case ErrandRun() if state.errands.pop(data.text, None):
            state.lines.append(f"ran {data.text}")


def decide(state, event, now):
    if isinstance(data := event.data, Noted):
        if data.text in BUGS:
            raise ValueError(f"cannot cope with {data.text}")
        for _ in range(data.echoes):
            yield Echoed(text=data.text)


def project(event):
    match data := event.data:
        case Noted():
            yield NOTES.put(event.id, text=data.text)
        case Echoed():
            yield NOTES.patch(event.cause.id, echoed=True)


RULES = Rules(
    name="diary",
    state=Diary,
    consumes={Noted, DiaryWoke, ErrandRun},
    emits={Echoed},
    evolve=evolve,
    decide=decide,
    tables=(NOTES,),
    project=project,
    timer=Timer(DiaryWoke, lambda state: min(state.alarms, default=None)),
    jobs=lambda state: [Job(text, at, Noted(text=text)) for text, at in state.errands.items()],
)
