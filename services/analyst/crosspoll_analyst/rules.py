from crosspoll_common.rules import Rules, State


class AnalystState(State):
    pass


RULES = Rules(name="analyst", state=AnalystState, consumes=set(), evolve=lambda *_: None)
