"""When the twin is asked, and with what."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from crosspoll_events.briefing import Briefing, instructions
from crosspoll_events.frames import FrameBuilt
from crosspoll_events.quiet import quiet_until
from crosspoll_events.routines import Expectation
from crosspoll_events.twin import InferenceRequested
from crosspoll_predictor.state import PredictorState
from crosspoll_predictor.twin.changes import changes_in
from crosspoll_predictor.twin.prompt import VERSION, matching_patterns
from crosspoll_predictor.twin.state import DAY, Remark

SMALL_CHANGES_WAIT = timedelta(hours=1)
STILL_ASKING = timedelta(minutes=2)


def consider(
    state: PredictorState, built: FrameBuilt, expected: Sequence[Expectation], now: datetime
) -> tuple[InferenceRequested | None, datetime | None]:
    """A request if one is due now, or else when one will be."""
    settings, twin = state.settings, state.twin
    if not (settings.enabled and state.refined.chain(settings)):
        return None, None
    new = {key: p for key, p in changes_in(built.frame).items() if key not in twin.changes}
    if not new:
        return None, None
    due = max(now, twin.stopped_until or now)
    if call := twin.call:
        wait = timedelta(minutes=settings.prediction.model_interval_min)
        if not any(new.values()):
            wait = max(wait, SMALL_CHANGES_WAIT)
        # `min`, because the clock may have been set back.
        due = max(due, min(call.time, now) + wait, now if call.ended_by else now + STILL_ASKING)
    due = quiet_until(settings, due) or due  # What it said would only be held.
    return (_request(state, built, expected, tuple(new), now), None) if due == now else (None, due)


def _request(
    state: PredictorState,
    built: FrameBuilt,
    expected: Sequence[Expectation],
    changes: tuple[str, ...],
    now: datetime,
) -> InferenceRequested:
    settings, twin, habits = state.settings, state.twin, state.habits
    patterns = [pattern for pattern in habits.patterns if pattern.id not in habits.paused]
    matching = matching_patterns(patterns, expected, built.frame)
    rejected, suggested = _last_day(twin.rejected, now), _last_day(twin.suggested, now)
    remarks = [each.text for each in rejected], [each.text for each in suggested]
    briefing = Briefing(settings)
    tastes = state.taste.bearing_on(built.frame)
    shareable_tastes = state.taste.shareable(
        built.shareable or built.frame, has_local_sources=bool(built.local_only)
    )
    context, shareable = briefing.of(built.frame, matching, *remarks, tastes), None
    if built.shareable and changes_in(built.shareable).keys().isdisjoint(changes):
        shareable = ""
    elif built.shareable:
        shareable = briefing.of(
            built.shareable,
            [match for match in matching if habits.may_share(match.pattern, built.local_only)],
            [remark.text for remark in rejected if remark.shareable],
            [remark.text for remark in suggested if remark.shareable],
            shareable_tastes,
        )
    elif shareable_tastes != tastes:
        shareable = briefing.of(built.frame, matching, *remarks, shareable_tastes)
    return InferenceRequested(
        frame_id=built.frame.id,
        changes=changes,
        chain=state.refined.chain(settings),
        prompt_version=VERSION,
        instructions=instructions(settings.prediction.max_predictions_per_run),
        context=context,
        shareable_context=shareable,
        subjects=briefing.subjects,
        most=settings.prediction.max_predictions_per_run,
    )


def _last_day(remarks: dict[str, Remark], now: datetime) -> list[Remark]:
    return [remark for remark in remarks.values() if now - remark.time < DAY]
