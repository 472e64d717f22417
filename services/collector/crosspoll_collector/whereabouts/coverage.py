"""The stretches of time that are accounted for, so that no visit is counted twice."""

from datetime import datetime
from itertools import pairwise

Span = tuple[datetime, datetime]

_MAX_SPANS = 50


def covers(spans: list[Span], moment: datetime) -> bool:
    return any(start <= moment <= end for start, end in spans)


def extended(spans: list[Span], more: list[Span]) -> list[Span]:
    """All of both, in order. To stay short, it closes the narrowest gaps."""
    apart: list[Span] = []
    for start, end in sorted([*spans, *more]):
        if apart and start <= apart[-1][1]:
            apart[-1] = (apart[-1][0], max(end, apart[-1][1]))
        else:
            apart.append((start, end))
    if len(apart) <= _MAX_SPANS:
        return apart
    gaps = [(earlier[1], later[0]) for earlier, later in pairwise(apart)]
    widest = sorted(sorted(gaps, key=lambda gap: gap[0] - gap[1])[: _MAX_SPANS - 1])
    starts = [apart[0][0], *(resumes for _, resumes in widest)]
    ends = [*(pauses for pauses, _ in widest), apart[-1][1]]
    return list(zip(starts, ends, strict=True))
