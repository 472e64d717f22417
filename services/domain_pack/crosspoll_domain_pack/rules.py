from crosspoll_common.rules import Rules, State


class DomainPackState(State):
    pass


RULES = Rules(name="domain_pack", state=DomainPackState, consumes=set(), evolve=lambda *_: None)
