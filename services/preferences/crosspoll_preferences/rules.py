from crosspoll_common.rules import Rules, State


class PreferencesState(State):
    pass


RULES = Rules(name="preferences", state=PreferencesState, consumes=set(), evolve=lambda *_: None)
