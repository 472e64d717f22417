"""When sources are read, what is kept of them, and when a frame is emitted."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from crosspoll_collector import projection
from crosspoll_collector.framing import active_devices, build_frame, digest_of, turning_points
from crosspoll_collector.merging import keep_ids
from crosspoll_collector.news import find_news, still_true
from crosspoll_collector.state import CollectorState, Contents, Request, Source
from crosspoll_collector.syncing import Sync
from crosspoll_common.rules import Job, Rules, Timer
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.envelope import Envelope, Event, Retention, derived_id
from crosspoll_events.frames import FrameBuilt, PresenceChanged
from crosspoll_events.predictions import FrameCameDue
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.sources import (
    CollectorWoke,
    DeviceSighted,
    SourceAdded,
    SourceFailed,
    SourceFoundUnchanged,
    SourceRead,
    SourceRemoved,
    SyncRequested,
)

FAILURES_THAT_BREAK = 3
STALE_AFTER = timedelta(minutes=1)


def evolve(state: CollectorState, event: Envelope) -> None:
    state.looked_at = event.time
    match data := event.data:
        case SettingsChanged(settings=new):
            old, state.settings, state.frame_wanted = state.settings, new, bool(state.sources)
            if (old.timezone, old.email) != (new.timezone, new.email):
                for source in state.sources.values():
                    source.reinterpreted = True
                    _request(source, event, holds_frames=True)
        case SourceAdded():
            source = Source(address=data, checked_at=event.time)
            source = state.sources.setdefault(data.source_id, source)
            source.request = Request(origin=event.origin, replacement=data)
        case SourceRemoved():
            state.sources.pop(data.source_id, None)
            state.merge_again()
            state.news = still_true(state.news, state.agenda, event.time)
        case SyncRequested() if data.source_id in state.sources:
            _request(state.sources[data.source_id], event)
        case CollectorWoke() | FrameCameDue():
            _wake(state, event, data)
        case SourceRead() | SourceFoundUnchanged() | SourceFailed():
            _take_result(state, event, data)
        case DeviceSighted():
            connections = state.connections | {data.connection_id: data}
            state.connections = {key: c for key, c in connections.items() if c.until > event.time}
        case PresenceChanged():
            state.presence = data
        case FrameBuilt():
            state.frame_digest, state.frame_wanted = data.digest, False


def decide(state: CollectorState, event: Envelope, now: datetime) -> Iterator[Event]:
    presence = PresenceChanged(active_devices=active_devices(state, now))
    if presence != state.presence:
        yield presence
    if any(_must_be_read_first(state, source, now) for source in state.sources.values()):
        return
    if state.contents() or state.frame_digest:
        frame = build_frame(state, derived_id("frame", event.id), event.user, now)
        digest = digest_of(frame)
        if state.frame_wanted or digest != state.frame_digest:
            yield FrameBuilt(frame=frame, digest=digest)


def due(state: CollectorState) -> datetime | None:
    times = [state.next_sync(source) for source in state.sources.values() if not source.request]
    if after := state.looked_at:
        times += (time for time in turning_points(state, after) if time > after)
    return min(times, default=None)


def jobs(state: CollectorState) -> Iterator[Job]:
    for source_id, source in state.sources.items():
        if request := source.request:
            sync = Sync(
                request_id=request.origin.id,
                address=request.replacement or source.address,
                settings=state.settings,
                known_digest=source.contents.read.digest if source.contents else "",
            )
            yield Job(f"{request.origin.id}/{source_id}", request.origin, sync)


def forget(state: CollectorState, expired: HistoryExpired) -> None:
    """A source that stays broken is never read anew, so its past events are dropped here."""
    for source in state.sources.values():
        if source.broken_at and (contents := source.contents):
            kept = (e for e in contents.read.events if not expired.covers(Retention.CONTEXT, e.end))
            contents.read = contents.read.model_copy(update={"events": tuple(kept)})
    state.merge_again()
    state.news = {
        key: news
        for key, news in state.news.items()
        if not expired.covers(Retention.CONTEXT, news.useful_until)
    }


def _wake(state: CollectorState, event: Envelope, firing: CollectorWoke | FrameCameDue) -> None:
    state.frame_wanted |= isinstance(firing, FrameCameDue)
    for source in state.sources.values():
        clock_went_back = source.checked_at > event.time + STALE_AFTER
        if firing.overslept:  # Any frame may lead to a card, and what is known predates the sleep.
            _request(source, event, holds_frames=True)
        elif not source.request and (state.next_sync(source) <= event.time or clock_went_back):
            _request(source, event)


def _request(source: Source, event: Envelope, *, holds_frames: bool = False) -> None:
    earlier = source.request or Request(origin=event.origin)
    source.request = Request(
        origin=event.origin,
        replacement=earlier.replacement,
        holds_frames=holds_frames or earlier.holds_frames,
    )


def _must_be_read_first(state: CollectorState, source: Source, now: datetime) -> bool:
    asked = source.request is not None and source.request.holds_frames
    return source.contents is not None and (asked or now > state.next_sync(source) + STALE_AFTER)


def _take_result(
    state: CollectorState, event: Envelope, result: SourceRead | SourceFoundUnchanged | SourceFailed
) -> None:
    source = state.sources.get(result.source_id)
    if not (source and source.request and source.request.origin.id == result.request_id):
        return
    replacement, source.request, source.checked_at = source.request.replacement, None, event.time
    if not isinstance(result, SourceFailed):
        if isinstance(result, SourceRead):
            _take_contents(state, source, event, result)
        source.address = replacement or source.address
        source.failures, source.problem, source.broken_at = 0, None, None
        source.reinterpreted = False
    elif source.contents is None:
        del state.sources[result.source_id]
    elif not (replacement and replacement.via == "upload"):
        source.failures += 1
        source.problem = result.problem
        if source.failures == FAILURES_THAT_BREAK:
            source.broken_at = event.time


def _take_contents(
    state: CollectorState, source: Source, event: Envelope, read: SourceRead
) -> None:
    before, old = state.agenda, source.contents
    if old:
        read = read.model_copy(update={"events": keep_ids(old.read.events, read.events)})
    source.contents = Contents(
        read=read,
        event_id=event.id,
        read_at=event.time,
        first_read_at=old.first_read_at if old else event.time,
    )
    state.merge_again()
    if old and not source.reinterpreted:
        listed = {entry.id for calendar in state.contents() for entry in calendar.events}
        for change in find_news(before, state.agenda, old.read.window_end, event.time, listed):
            state.news[change.meeting.id] = change
    state.news = still_true(state.news, state.agenda, event.time)


RULES = Rules(
    name="collector",
    state=CollectorState,
    consumes={
        CollectorWoke,
        DeviceSighted,
        FrameCameDue,
        SettingsChanged,
        SourceAdded,
        SourceFailed,
        SourceFoundUnchanged,
        SourceRead,
        SourceRemoved,
        SyncRequested,
    },
    emits={FrameBuilt, PresenceChanged},
    evolve=evolve,
    decide=decide,
    timer=Timer(CollectorWoke, due),
    jobs=jobs,
    forget=forget,
    tables=(projection.FRAMES, projection.GOOD_READS),
    project=projection.project,
)
