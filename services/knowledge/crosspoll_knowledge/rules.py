"""The knowledge service decides nothing: what its models say is logged by those who ask."""

from crosspoll_common.rules import Rules, State


class KnowledgeState(State):
    pass


RULES = Rules(name="knowledge", state=KnowledgeState, consumes=set(), evolve=lambda *_: None)
