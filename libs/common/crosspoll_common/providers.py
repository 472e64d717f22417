"""How each thing that this process leans on fared when last used, for `/health/deep`.

Nothing is probed: that would spend an allowance, or reach a provider whom nobody has named.
"""

from collections import defaultdict
from typing import Literal

Kind = Literal["models", "localModels", "outside", "packs"]

_latest = defaultdict[Kind, dict[str, str]](dict)


def note(kind: Kind, name: str, outcome: str) -> None:
    """Anyone may read both, so neither may come from a user, nor from the provider's answer."""
    _latest[kind][name] = outcome


def latest() -> dict[Kind, dict[str, str]]:
    # A copy, since a model is loaded in another thread.
    return {kind: dict(outcomes) for kind, outcomes in dict(_latest).items()}
