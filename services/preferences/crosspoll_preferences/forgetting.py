"""What goes when the person asks, and what goes with age."""

from datetime import datetime

from crosspoll_events.envelope import Retention
from crosspoll_events.preferences import Preference, PreferencesReset
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.tastes import unexpired
from crosspoll_preferences.chains import steps_of
from crosspoll_preferences.state import PreferencesState


def reset(state: PreferencesState, wish: PreferencesReset, now: datetime) -> None:
    def goes(plugin: str) -> bool:
        return not wish.preference_id and wish.plugin in (plugin, "")

    def stays(each: Preference) -> bool:
        plugins = (each.plugin, *(step.plugin for step in each.steps))
        return each.id != wish.preference_id and not any(map(goes, plugins))

    tastes, chains, distiller = state.tastes, state.chains, state.distiller
    chain = chains.known.get(wish.preference_id)
    leading = steps_of(chain)[:-1] if chain else []
    gone = {key for key, each in chains.known.items() if not stays(each)}
    chains.known = {key: each for key, each in chains.known.items() if key not in gone}
    chains.offered = [key for key in chains.offered if key not in gone]
    chains.drop(lambda step, _: goes(step[0]) or step in leading)
    tastes.keep({key: each for key, each in tastes.known.items() if stays(each)})
    distiller.keep([each for each in distiller.examples if not goes(each.hook.plugin)])
    state.autonomy.kinds = {k: t for k, t in state.autonomy.kinds.items() if not goes(t.plugin)}
    if not (wish.preference_id or wish.plugin):  # Old hooks may then be reported anew.
        state.hook_ids, state.reset_at = [], now


def forget(state: PreferencesState, expired: HistoryExpired) -> None:
    def is_old(time: datetime) -> bool:
        return expired.covers(Retention.PATTERNS, time)

    distiller = state.distiller
    state.tastes.keep(unexpired(state.tastes.known, expired))
    state.chains.drop(lambda _, reported_at: is_old(reported_at))
    distiller.keep([each for each in distiller.examples if not is_old(each.reported_at)])
    state.autonomy.forget(expired)
    state.announced.forget(expired)
    state.restyled = {
        key: shown
        for key, shown in state.restyled.items()
        if not expired.covers(Retention.PREDICTIONS, shown.time)
    }
