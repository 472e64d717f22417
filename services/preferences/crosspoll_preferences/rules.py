"""Observes hooks and answers, and tells the other services what has come into force."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from crosspoll_common.rules import Rules
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.actions import ActionWeighed, judgement_in
from crosspoll_events.autonomy import (
    ActionJudged,
    AutonomyAsked,
    AutonomyChanged,
    AutonomyDecided,
    AutonomyGranted,
)
from crosspoll_events.cards import CardClosed, CardRaised, CardRestyled, CardRevised
from crosspoll_events.cases import CaseDeleted, CaseEdited
from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.preferences import (
    CorrectionsDropped,
    DistillationEnded,
    DistillationRequested,
    HooksReported,
    Preference,
    PreferenceLearned,
    PreferenceRetired,
    PreferenceReviewed,
    PreferencesReset,
)
from crosspoll_events.sources import SourceAdded, SourceSharingChanged
from crosspoll_preferences import forgetting, observing, projection
from crosspoll_preferences.distilling import Call
from crosspoll_preferences.state import PreferencesState

# So that it does not expire elsewhere while it is still being confirmed.
ANNOUNCED_AGAIN_AFTER = timedelta(days=1)


def evolve(state: PreferencesState, event: Envelope) -> None:
    match data := event.data:
        case HooksReported():
            observing.take_hooks(state, data.hooks, event.time)
        case CardClosed():
            observing.take_answer(state, data, event.time)
        case CaseEdited() if data.original:
            observing.take_edit(state, data, event.time)
        case CaseDeleted():
            state.distiller.drop(data.case_id)
        case CardRestyled():
            observing.note_shown(state, data, event.time)
        case CardRevised():
            state.restyled.pop(data.card_id, None)
        case PreferenceReviewed():
            observing.take_review(state, data, event.time)
        case PreferencesReset():
            forgetting.reset(state, data, event.time)
        case AutonomyGranted():
            state.autonomy.grant(data.plugin, data.kind, data.level, event.time)
        case SettingsChanged(settings=settings):
            state.autonomy.set_cap(settings.preferences.autonomy_cap)
            state.distiller.use(settings.prediction.model if settings.preferences.distill else ())
        case SourceAdded(local_only=True) | SourceSharingChanged():
            state.distiller.share(data.source_id, local_only=data.local_only)
        case DistillationRequested():
            state.distiller.call = Call(origin=event.origin, request=data)
        case DistillationEnded():
            state.distiller.conclude(data, state.tastes, event.time)
            state.tastes.keep(state.tastes.known)
        case PreferenceLearned() | PreferenceRetired():
            state.announced.evolve(event)
        case AutonomyChanged():
            state.autonomy.note(data)
        case CardRaised():
            state.chains.note_offer(data.prediction)


def decide(state: PreferencesState, event: Envelope, now: datetime) -> Iterator[Event]:
    match data := event.data:
        case AutonomyAsked():
            level, reason = state.autonomy.level_of(data.plugin, data.kind)
            yield AutonomyDecided(**dict(data), level=level, reason=reason)
        case CardClosed() if judged := judgement_in(data):
            yield judged
    yield from _news(state.preferences.values(), state.announced.preferences)
    yield from state.autonomy.changes()
    yield from state.chains.offers(event.id, now)
    yield from state.distiller.requests(state.tastes)


def _news(known: Iterable[Preference], announced: dict[str, Preference]) -> Iterator[Event]:
    in_force = {each.id: each for each in known if each.in_force}
    yield from (PreferenceRetired(preference_id=key) for key in announced if key not in in_force)
    for key, preference in in_force.items():
        last = announced.get(key)
        is_stale = last and preference.last_seen - last.last_seen >= ANNOUNCED_AGAIN_AFTER
        if not last or is_stale or _gist(last) != _gist(preference):
            yield PreferenceLearned(preference=preference)


def _gist(each: Preference) -> object:
    sure = round(each.confidence * 100)
    return each.status, sure, each.instruction, each.plugin, each.about, each.local_only


RULES = Rules(
    name="preferences",
    state=PreferencesState,
    consumes={
        ActionWeighed,
        AutonomyAsked,
        AutonomyGranted,
        CardClosed,
        CardRestyled,
        CardRevised,
        CaseDeleted,
        CaseEdited,
        CorrectionsDropped,
        DistillationEnded,
        HooksReported,
        PreferenceReviewed,
        PreferencesReset,
        SettingsChanged,
        SourceAdded,
        SourceSharingChanged,
    },
    emits={
        ActionJudged,
        AutonomyChanged,
        AutonomyDecided,
        CardRaised,
        DistillationRequested,
        PreferenceLearned,
        PreferenceRetired,
    },
    evolve=evolve,
    decide=decide,
    jobs=lambda state: state.distiller.jobs(),
    forget=forgetting.forget,
    tables=(projection.HOOKS, projection.DECISIONS),
    project=projection.project,
)
