"""Shortens a brief without cutting a quote, or leaving a citation that points at nothing.

A brief is its summary, then a line for each source that starts `[n]`, then any warnings.
"""

import re
from collections.abc import Callable, Iterator

THE_REST = "The whole brief is in crosspoll."

_MARK = re.compile(r" ?\[(\d+)\]")
_SOURCE = re.compile(r"^\[(\d+)\] .*$", re.MULTILINE)
_END_OF_A_CLAIM = re.compile(r"(?: ?\[\d+\])+[.!?。]?")


def abridged(body: str, fits: Callable[[str], bool]) -> str:
    """As many claims as fit with their sources, or else without. No claim sheds the warnings."""
    return next(filter(fits, _ever_shorter(body)), THE_REST)


def uncited(body: str) -> str:
    """As it would be read aloud."""
    return _MARK.sub("", _SOURCE.sub("", body))


def _ever_shorter(body: str) -> Iterator[str]:
    sources = {found[1]: found[0] for found in _SOURCE.finditer(body)}
    summary, *rest = _SOURCE.split(body.removesuffix(THE_REST))
    ending = [*filter(None, (each.strip() for each in rest[-1:])), THE_REST]
    starts = [summary[: found.end()] for found in _END_OF_A_CLAIM.finditer(summary)]
    starts = [start for start in reversed(starts) if start.count("“") <= start.count("”")]
    for start in starts:
        cited = set(_MARK.findall(start))
        yield "\n".join([start, *(line for n, line in sources.items() if n in cited), *ending])
    for start in starts:
        yield "\n".join([_MARK.sub("", start), *ending])
