"""A plan is not checked as an answer is, so it is held to less: it may state nothing new."""

import re
from collections.abc import Iterable, Iterator

from crosspoll_analyst.case import Case
from crosspoll_common import prose
from crosspoll_events.answers import Plan
from crosspoll_events.briefing import LINK
from crosspoll_events.text import printable_line

MOST_ACTIONS, MOST_OPEN_QUESTIONS = 4, 3
LONGEST_ITEM = 240

_TO_DO = re.compile(
    r"^\W*(?:\[ \]|(?:to[- ]?do|action(?: item)?|next steps?|follow[- ]up)\s*:)\s*(?P<item>\S.*)"
    r"|^\W*(?P<whole>(?:I|we) (?:need to|have to|must|promised to|agreed to|owe) .+)",
    re.IGNORECASE | re.DOTALL,
)
_ADVICE = re.compile(
    r"\b(?:buy|sell|short|hold|invest|purchas)\w*\b.*\b(?:shares?|stocks?|positions?|now|dip)\b"
    r"|^(?:consider )?(?:buy|sell|short|invest)\w*\b",
    re.IGNORECASE,
)
_PARTICULAR = re.compile(r"\d[\d,.]*\d|\d|(?<=[\w,] )[A-Z]\w+")


def plan_from(
    case: Case, actions: Iterable[str] = (), unknown: Iterable[str] = (), *, simulate: bool = False
) -> Plan:
    """The person's own open items come first, then what a model proposed."""
    sources = (f"{each.title} {each.text}" for each in case.evidence)
    known = " ".join([case.question, *sources]).casefold()
    proposed = dict.fromkeys([*_to_dos(case), *_harmless(actions, known)])
    return Plan(
        actions=tuple(proposed)[:MOST_ACTIONS],
        open_questions=tuple(_harmless(unknown, known))[:MOST_OPEN_QUESTIONS],
        simulation_recommended=simulate or case.route.task_family == "simulation",
    )


def _to_dos(case: Case) -> Iterator[str]:
    for each in case.evidence:
        if each.kind in ("note", "document"):
            for match in filter(None, map(_TO_DO.match, prose.sentences(each.text))):
                yield " ".join((match["item"] or match["whole"]).split())[:LONGEST_ITEM]


def _harmless(items: Iterable[str], known: str) -> Iterator[str]:
    for item in map(printable_line, items):
        if (
            0 < len(item) <= LONGEST_ITEM
            and not (LINK.search(item) or _ADVICE.search(item))
            and all(word.casefold() in known for word in _PARTICULAR.findall(item))
        ):
            yield item
