"""Structured answers from a chain of language models, each paid for before it is asked."""

from crosspoll_llm.contract import Completion, ModelCheck, OverBudget, Prompt, Purse
from crosspoll_llm.providers import Providers
from crosspoll_llm.settings import ProviderSettings

__all__ = [
    "Completion",
    "ModelCheck",
    "OverBudget",
    "Prompt",
    "ProviderSettings",
    "Providers",
    "Purse",
]
