"""Which way a question goes, on four dimensions."""

import re

from crosspoll_events.answers import Mode, Route
from crosspoll_events.cases import CaseOpened
from crosspoll_events.packs import Domain

SIMPLE_WORDS, MEDIUM_WORDS = 5, 25

_SIMULATION = re.compile(
    r"\b(?:predict\w*|forecast\w*|simulat\w+|scenarios?|impacts?|what if"
    r"|what (?:would|will|might|could) happen|what happens if)\b",
    re.IGNORECASE,
)
# Where a wrong answer does harm, or the question is itself a claim to be checked.
_RISKY = re.compile(
    r"\b(?:is (?:it|that|this) (?:true|real|safe|legal)|true that|fact[- ]?check|verify|debunk\w*"
    r"|rumou?r\w*|hoax|scam\w*|fraud\w*|legit|guaranteed?|risk[- ]free|allege\w+"
    r"|cures?|dos(?:e|es|age)|overdose|side effects?|safe to|toxic|poison\w*|vaccin\w+|diagnos\w+"
    r"|illegal|lawsuit|liable)\b",
    re.IGNORECASE,
)


def route(opened: CaseOpened, domain: Domain) -> Route:
    inquiry = opened.inquiry
    words = len(inquiry.question.split())
    size = (words > SIMPLE_WORDS) + (words > MEDIUM_WORDS)
    # A meeting called "Impact review" is no request for a simulation.
    scenario = None if opened.brief else _SIMULATION.search(inquiry.question)
    risk = _RISKY.search(inquiry.question)
    demands: list[tuple[object, Mode, str]] = [
        (inquiry.mode, inquiry.mode or "deep", "you chose the mode"),
        (domain.always_deep, "deep", f"{domain.pack} questions are always verified"),
        (risk, "deep", f"“{risk and risk[0]}” marks a risky claim"),
        (scenario or inquiry.simulate, "deep", "it asks what may happen"),
        (opened.brief, "standard", "it is a brief"),
        (True, ("solo", "standard", "deep")[size], f"it has {words} word{'s' * (words != 1)}"),
    ]
    mode, reason = next((mode, reason) for holds, mode, reason in demands if holds)
    return Route(
        task_family="simulation" if scenario or inquiry.simulate else "normal",
        domain_pack=domain.pack,
        complexity=("simple", "medium", "complex")[size],
        execution_mode=mode,
        reasons=(reason, *_why_that_pack(domain)),
    )


def _why_that_pack(domain: Domain) -> tuple[str, ...]:
    signs = f": {', '.join(domain.signs)}" if domain.signs else ""
    return () if domain.by == "default" else (f"{domain.pack} by {domain.by}{signs}",)
