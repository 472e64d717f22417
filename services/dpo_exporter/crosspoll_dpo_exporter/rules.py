from crosspoll_common.rules import Rules, State


class ExporterState(State):
    pass


RULES = Rules(name="dpo_exporter", state=ExporterState, consumes=set(), evolve=lambda *_: None)
