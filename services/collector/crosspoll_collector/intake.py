"""Takes in what a source was found to hold, or has pushed."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from crosspoll_collector.conversation import is_our_own
from crosspoll_collector.merging import keep_ids
from crosspoll_collector.news import find_news, most_pressing, still_true
from crosspoll_collector.noticing import notice, notice_completed
from crosspoll_collector.state import MOST_MESSAGES, PLACES, CollectorState, Contents, Source
from crosspoll_events.envelope import Envelope
from crosspoll_events.observations import Fix, Message
from crosspoll_events.places import VisitsImported
from crosspoll_events.sources import SourceFailed, SourceFoundUnchanged, SourcePushed, SourceRead

FAILURES_THAT_BREAK = 3
MOST_SIGNALS = 20
PUSHED_CALENDAR_REACHES = timedelta(days=2)


def take_result(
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
    elif not (replacement and replacement.via in ("upload", "connector")):
        source.failures += 1
        source.problem = result.problem
        if source.failures == FAILURES_THAT_BREAK:
            source.broken_at = event.time


def take_push(state: CollectorState, event: Envelope, push: SourcePushed) -> None:
    if not (source := state.sources.get(push.source_id)) or source.is_polled:
        return
    source.checked_at = event.time
    last = source.contents.read if source.contents else _empty(push.source_id, event.time)
    changed: dict[str, object] = {"messages": push.messages, "fixes": push.fixes}
    if push.calendar:
        reach = event.time + PUSHED_CALENDAR_REACHES
        changed |= {"events": push.calendar.events, "window_end": reach}
    if push.task_list:
        changed["tasks"] = push.task_list.tasks
    if push.forecast:
        changed["forecast"] = push.forecast
    _take_contents(state, source, event, last.model_copy(update=changed))
    signals = source.signals | {signal.name: signal for signal in push.signals}
    current = [(name, signal) for name, signal in signals.items() if signal.until > event.time]
    source.signals = dict(current[-MOST_SIGNALS:])


def take_visits(state: CollectorState, imported: VisitsImported) -> None:
    _note_locator(state, imported.source_id)
    passages = state.whereabouts.take_visits(imported.visits, state.settings.zone)
    notice(state, passages, PLACES, past=True)


def _empty(source_id: str, now: datetime) -> SourceRead:
    return SourceRead(source_id=source_id, request_id="", kind="push", digest="", window_end=now)


def _take_contents(
    state: CollectorState, source: Source, event: Envelope, read: SourceRead
) -> None:
    before, old = state.agenda, source.contents
    _take_messages(source, read.messages)
    _take_fixes(state, read.source_id, read.fixes, event.time)
    notice_completed(state, old.read if old else None, read, event.time)
    events = keep_ids(old.read.events, read.events) if old else read.events
    source.contents = Contents(
        read=read.model_copy(update={"events": events, "messages": (), "fixes": ()}),
        event_id=event.id,
        read_at=event.time,
        first_read_at=old.first_read_at if old else event.time,
    )
    if events or (old and old.read.events):
        state.merge_again()
        if old and not source.reinterpreted:
            listed = {entry.id for calendar in state.contents() for entry in calendar.events}
            for change in find_news(before, state.agenda, old.read.window_end, event.time, listed):
                key = change.meeting.id
                state.news[key] = change
                state.news_sources[key] = sorted({read.source_id, *state.copies_of(change.meeting)})
        state.keep_news(most_pressing(still_true(state.news, state.agenda, event.time)))


def _take_messages(source: Source, messages: Sequence[Message]) -> None:
    if messages:
        theirs = (message for message in messages if not is_our_own(message.text))
        distinct = {message.id: message for message in (*source.messages, *theirs)}
        source.messages = sorted(distinct.values(), key=lambda m: m.time)[-MOST_MESSAGES:]


def _take_fixes(state: CollectorState, source_id: str, fixes: Sequence[Fix], now: datetime) -> None:
    for fix in sorted(fixes, key=lambda fix: fix.time):
        _note_locator(state, source_id)
        if fix.time > now:  # After one from a clock that is ahead, every other would seem late.
            fix = fix.model_copy(update={"time": now})
        notice(state, state.whereabouts.take_fix(fix, state.settings.zone), PLACES)


def _note_locator(state: CollectorState, source_id: str) -> None:
    if source_id not in state.locators:
        state.locators.append(source_id)
