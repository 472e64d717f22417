"""When sources are read, what is kept of them, and when a frame is emitted."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from crosspoll_collector import projection
from crosspoll_collector.framing import active_devices, build_frame, digest_of, turning_points
from crosspoll_collector.intake import take_push, take_result, take_visits
from crosspoll_collector.news import still_true
from crosspoll_collector.noticing import notice_time_passing, remember
from crosspoll_collector.state import CollectorState, Request, Source
from crosspoll_collector.syncing import Sync
from crosspoll_common.rules import Job, Rules, Timer
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.activities import ActivitiesNoticed, ActivitiesReported
from crosspoll_events.envelope import Envelope, Event, Retention, derived_id
from crosspoll_events.frames import FrameBuilt, PresenceChanged
from crosspoll_events.markets import PriceMoved, TickerUnwatched
from crosspoll_events.places import PlaceForgotten, PlaceNamed, PlacesRenamed, VisitsImported
from crosspoll_events.predictions import FrameCameDue
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.sources import (
    CollectorWoke,
    DeviceSighted,
    SourceAdded,
    SourceFailed,
    SourceFoundUnchanged,
    SourcePushed,
    SourceRead,
    SourceRemoved,
    SourceSharingChanged,
    SyncRequested,
)

STALE_AFTER = timedelta(minutes=1)


def evolve(state: CollectorState, event: Envelope) -> None:
    state.looked_at = event.time
    match data := event.data:
        case PresenceChanged():
            state.presence = data
        case FrameBuilt():
            state.frame_digest, state.frame_wanted = data.digest, False
        case ActivitiesNoticed():
            (state.noticed_history if data.imported else state.noticed).clear()
        case PlacesRenamed():
            state.renamings_told = dict(data.labels)
        case _:
            near = state.whereabouts.near()
            _take_input(state, event)
            notice_time_passing(state, event.time)
            if state.whereabouts.near() != near:
                _ask_for_local_weather(state, event)


def decide(state: CollectorState, event: Envelope, now: datetime) -> Iterator[Event]:
    presence = PresenceChanged(
        active_devices=active_devices(state, now),
        commuting=state.whereabouts.context(now).commuting,
    )
    if presence != state.presence:
        yield presence
    if state.whereabouts.renamed != state.renamings_told:
        yield PlacesRenamed(labels=state.whereabouts.renamed)
    if state.noticed_history:
        yield ActivitiesNoticed(activities=tuple(state.noticed_history), imported=True)
    if state.noticed:
        yield ActivitiesNoticed(activities=tuple(state.noticed))
    if any(_must_be_read_first(state, source, now) for source in state.sources.values()):
        return
    if state.contents() or state.frame_digest or state.price_moves:
        frame_id = derived_id("frame", event.id)
        frame = build_frame(state, frame_id, event.user, now)
        digest = digest_of(frame)
        if state.frame_wanted or digest != state.frame_digest:
            hidden = state.kept_from_hosted_models()
            shareable = (
                build_frame(state.shareable(), frame_id, event.user, now) if hidden else None
            )
            yield FrameBuilt(frame=frame, digest=digest, local_only=hidden, shareable=shareable)


def due(state: CollectorState) -> datetime | None:
    times = [state.next_sync(source) for source in _polled(state) if not source.request]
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
                known_messages=tuple(message.id for message in source.messages),
                near=state.whereabouts.near(),
            )
            yield Job(f"{request.origin.id}/{source_id}", request.origin, sync)


def forget(state: CollectorState, expired: HistoryExpired) -> None:
    """A source that is broken or silent is never read anew, so its past is dropped here."""

    def is_kept(time: datetime) -> bool:
        return not expired.covers(Retention.CONTEXT, time)

    for source in state.sources.values():
        source.messages = [message for message in source.messages if is_kept(message.time)]
        source.signals = {name: s for name, s in source.signals.items() if is_kept(s.until)}
        if (source.broken_at or not source.is_polled) and (contents := source.contents):
            contents.read = _without_the_past(contents.read, is_kept)
    state.merge_again()
    state.keep_news({key: news for key, news in state.news.items() if is_kept(news.useful_until)})
    state.recent = [activity for activity in state.recent if is_kept(activity.time)]
    state.price_moves = {t: m for t, m in state.price_moves.items() if is_kept(m.useful_until)}
    fixes, patterns = map(expired.before.get, (Retention.CONTEXT, Retention.PATTERNS))
    if fixes and patterns:
        state.whereabouts.expire(fixes, patterns)
        state.work_days.expire(patterns.date())


def _without_the_past(read: SourceRead, is_kept: Callable[[datetime], bool]) -> SourceRead:
    steps = read.forecast.steps if read.forecast else ()
    kept = {
        "events": tuple(event for event in read.events if is_kept(event.end)),
        "tasks": tuple(t for t in read.tasks if not t.completed_at or is_kept(t.completed_at)),
        "forecast": read.forecast if any(is_kept(step.end) for step in steps) else None,
    }
    return read.model_copy(update=kept)


def _take_input(state: CollectorState, event: Envelope) -> None:
    match data := event.data:
        case SettingsChanged(settings=new):
            old, state.settings, state.frame_wanted = state.settings, new, bool(state.sources)
            if (old.timezone, old.email) != (new.timezone, new.email):
                for source in _polled(state):
                    source.reinterpreted = True
                    _request(source, event, holds_frames=True)
        case SourceAdded():
            _add(state, event, data)
        case SourceSharingChanged():
            _keep_local(state, data.source_id, data.local_only)
        case SourceRemoved():
            _remove(state, data.source_id, event.time)
        case SyncRequested() if (asked := state.sources.get(data.source_id)) and asked.is_polled:
            _request(asked, event)
        case CollectorWoke() | FrameCameDue():
            _wake(state, event, data)
        case SourceRead() | SourceFoundUnchanged() | SourceFailed():
            take_result(state, event, data)
        case SourcePushed():
            take_push(state, event, data)
        case ActivitiesReported():
            remember(state, data.activities, imported=data.imported)
            for source_id in dict.fromkeys(activity.source_id for activity in data.activities):
                take_push(state, event, SourcePushed(source_id=source_id))
        case VisitsImported():
            take_visits(state, data)
        case PlaceNamed():
            state.whereabouts.name(data)
        case PlaceForgotten():
            state.whereabouts.forget(data.label)
        case PriceMoved(move=move):
            state.price_moves[move.quote.ticker] = move
        case TickerUnwatched():
            state.price_moves.pop(data.ticker, None)
        case DeviceSighted():
            connections = state.connections | {data.connection_id: data}
            state.connections = {key: c for key, c in connections.items() if c.until > event.time}


def _add(state: CollectorState, event: Envelope, added: SourceAdded) -> None:
    source = state.sources.setdefault(added.source_id, Source(address=added, checked_at=event.time))
    if added.local_only:
        _keep_local(state, added.source_id, True)
    if source.is_polled:
        source.request = Request(origin=event.origin, replacement=added)
    else:
        take_push(state, event, SourcePushed(source_id=added.source_id))


def _remove(state: CollectorState, source_id: str, now: datetime) -> None:
    state.sources.pop(source_id, None)
    state.merge_again()
    others = {key: n for key, n in state.news.items() if state.news_sources[key] != [source_id]}
    state.keep_news(still_true(others, state.agenda, now))


def _keep_local(state: CollectorState, source_id: str, local_only: bool) -> None:
    others = [other for other in state.local_only if other != source_id]
    state.local_only, state.frame_wanted = [*others, source_id] if local_only else others, True


def _polled(state: CollectorState) -> list[Source]:
    return [source for source in state.sources.values() if source.is_polled]


def _wake(state: CollectorState, event: Envelope, firing: CollectorWoke | FrameCameDue) -> None:
    state.frame_wanted |= isinstance(firing, FrameCameDue)
    for source in _polled(state):
        clock_went_back = source.checked_at > event.time + STALE_AFTER
        if firing.overslept:  # Any frame may lead to a card, and what is known predates the sleep.
            _request(source, event, holds_frames=True)
        elif not source.request and (state.next_sync(source) <= event.time or clock_went_back):
            _request(source, event)


def _ask_for_local_weather(state: CollectorState, event: Envelope) -> None:
    for source in _polled(state):
        if source.contents and source.contents.read.cadence == "weather":
            _request(source, event)


def _request(source: Source, event: Envelope, *, holds_frames: bool = False) -> None:
    earlier = source.request or Request(origin=event.origin)
    source.request = Request(
        origin=event.origin,
        replacement=earlier.replacement,
        holds_frames=holds_frames or earlier.holds_frames,
    )


def _must_be_read_first(state: CollectorState, source: Source, now: datetime) -> bool:
    """A reminder waits for a calendar that may have changed, but never for the weather."""
    if not (source.is_polled and source.contents and source.contents.read.cadence == "calendar"):
        return False
    asked = source.request is not None and source.request.holds_frames
    return asked or now > state.next_sync(source) + STALE_AFTER


RULES = Rules(
    name="collector",
    state=CollectorState,
    consumes={
        ActivitiesReported,
        CollectorWoke,
        DeviceSighted,
        FrameCameDue,
        PlaceForgotten,
        PlaceNamed,
        PriceMoved,
        SettingsChanged,
        SourceAdded,
        SourceFailed,
        SourceFoundUnchanged,
        SourcePushed,
        SourceRead,
        SourceRemoved,
        SourceSharingChanged,
        SyncRequested,
        TickerUnwatched,
        VisitsImported,
    },
    emits={ActivitiesNoticed, FrameBuilt, PlacesRenamed, PresenceChanged},
    evolve=evolve,
    decide=decide,
    timer=Timer(CollectorWoke, due),
    jobs=jobs,
    forget=forget,
    tables=(projection.FRAMES, projection.GOOD_READS, projection.VISITS),
    project=projection.project,
)
