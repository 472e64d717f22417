"""An answer in the person's taste. A model keeps to its wording; the layout is ours to set."""

from collections.abc import Callable, Sequence

from crosspoll_analyst.case import Case
from crosspoll_events.answers import CitedAnswer, Statement
from crosspoll_events.preferences import Preference


def styled(case: Case, answer: CitedAnswer) -> tuple[str, list[Preference]]:
    """The summary, and the tastes that were applied to it."""
    summary, applied = answer.summary, []
    if answer.method == "model" and case.synthesizer:
        hosted = case.synthesizer.attempts[-1].hosted
        applied = [taste for taste in case.tastes if not (hosted and taste.local_only)]
    for taste in case.tastes:
        layout = _LAYOUTS.get(taste.value) if taste.trait == "layout" else None
        if layout and answer.statements:
            summary = layout(answer.statements)
            applied += [taste] * (taste not in applied)
    return summary, applied


def _prose(statements: Sequence[Statement]) -> str:
    return " ".join(f"{_on_one_line(each)} [{each.source}]" for each in statements)


def _bullets(statements: Sequence[Statement]) -> str:
    return "\n".join(f"- {_on_one_line(each)} [{each.source}]" for each in statements)


def _table(statements: Sequence[Statement]) -> str:
    cells = ((_on_one_line(each).replace("|", r"\|"), each.source) for each in statements)
    rows = (f"| {text} | [{source}] |" for text, source in cells)
    return "\n".join(["| Finding | Source |", "|---|---|", *rows])


def _on_one_line(statement: Statement) -> str:
    return " ".join(statement.text.split())


_LAYOUTS: dict[str, Callable[[Sequence[Statement]], str]] = {
    "prose": _prose,
    "bullets": _bullets,
    "table": _table,
}
