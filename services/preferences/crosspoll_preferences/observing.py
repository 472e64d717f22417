"""Hands each hook, answer and review to the part that learns from it."""

from collections.abc import Sequence
from datetime import datetime

from crosspoll_events.actions import judgement_in
from crosspoll_events.cards import BLAMELESS, CardClosed, CardRestyled
from crosspoll_events.cases import CaseEdited
from crosspoll_events.predictions import BRIEF, LAST_NOTE, MEETING_NOTE
from crosspoll_events.preferences import ANY, OWN, Hook, PreferenceReviewed
from crosspoll_preferences import chains, lifecycle
from crosspoll_preferences.state import PreferencesState, Shown
from crosspoll_preferences.tastes import is_unchanged

MOST_HOOK_IDS = 500
MOST_RESTYLED = 50


def take_hooks(state: PreferencesState, reported: Sequence[Hook], now: datetime) -> None:
    seen = set(state.hook_ids)
    new = {hook.id: hook for hook in reported if hook.id not in seen}
    state.hook_ids = [*state.hook_ids, *new][-MOST_HOOK_IDS:]
    hooks = sorted(new.values(), key=lambda hook: hook.time)
    for hook in hooks:
        match hook.event, hook.outcome:
            case "correction", _:
                _correct(state, hook, now)
            case "pre_command", _:
                state.tastes.begin(hook)
            case "post_command", _:
                state.tastes.end(hook, now)
            case "decision_point", "accepted" | "rejected":
                accepted = hook.outcome == "accepted"
                state.autonomy.answer(hook.plugin, hook.kind, hook.time, now, accepted=accepted)
    if runs := [hook for hook in hooks if hook.event == "post_command"]:
        state.chains.add(runs, now)


def take_answer(state: PreferencesState, closed: CardClosed, now: datetime) -> None:
    """An edit is a correction, and a card that is accepted is output that was left unchanged."""
    if closed.outcome == "expired" or not closed.predictions:  # An answer may yet come.
        return
    lead, shown = closed.predictions[0], state.restyled.pop(closed.card_id, None)
    if any(each.rule in (BRIEF, LAST_NOTE, MEETING_NOTE) for each in closed.predictions):
        return  # Quotes and notes show no taste, and must not reach the model that distils it.
    if judged := judgement_in(closed):
        state.autonomy.answer(OWN, judged.command, now, now, accepted=judged.approving)
    if lead.rule == chains.RULE and closed.outcome in ("accepted", "rejected"):
        if closed.reason not in BLAMELESS:
            key, approved = chains.offered_in(lead), closed.outcome == "accepted"
            take_review(state, PreferenceReviewed(preference_id=key, approved=approved), now)
    elif closed.outcome == "accepted" or (closed.outcome == "modified" and closed.text):
        text = shown.text if shown else "\n".join(each.prediction for each in closed.predictions)
        correction = Hook(
            id=closed.card_id,
            event="correction",
            plugin=OWN,
            command=ANY,
            time=now,
            original=text,
            edited=closed.text or text,
        )
        _correct(state, correction, now)


def take_edit(state: PreferencesState, edit: CaseEdited, now: datetime) -> None:
    correction = Hook(
        id=edit.case_id,
        event="correction",
        plugin=OWN,
        command=ANY,
        time=now,
        original=edit.original,
        edited=edit.text,
        local_only=edit.local_only,
    )
    _correct(state, correction, now)


def take_review(state: PreferencesState, review: PreferenceReviewed, now: datetime) -> None:
    if (key := review.preference_id) in state.tastes.known:
        state.tastes.review(key, now, approved=review.approved, everywhere=review.everywhere)
    elif chain := state.chains.known.get(key):
        state.chains.known[key] = lifecycle.reviewed(chain, approved=review.approved)


def note_shown(state: PreferencesState, restyled: CardRestyled, now: datetime) -> None:
    shown = restyled.card_id, Shown(text=restyled.shown.prediction, time=now)
    state.restyled = dict([*state.restyled.items(), shown][-MOST_RESTYLED:])


def _correct(state: PreferencesState, correction: Hook, now: datetime) -> None:
    state.tastes.correct(correction, now)
    state.tastes.keep(state.tastes.known)
    if correction.edited and not is_unchanged(correction):
        state.distiller.add(correction, now)
