"""How likely the person is to want a topic's next card, allowing for slips and changes of mind."""

import math
from datetime import datetime, timedelta

from pydantic import BaseModel

from crosspoll_events.feedback import WEIGHT_OF, FeedbackRecorded

RATES = (0.1, 0.3, 0.5, 0.7, 0.9)
"""None is surer than that, since people slip."""
PRIOR = (0.15, 0.08, 0.1, 0.17, 0.5)
"""Most topics are nearly always wanted, or nearly never."""
A_MIND_LASTS = timedelta(days=60)
LEAST_DOUBT = 0.02
"""The chance of a change of mind between two answers, however close they are."""


class Interest(BaseModel):
    """A hidden Markov filter: the topic has one of `RATES`, and now and then draws a new one."""

    belief: tuple[float, ...] = PRIOR
    as_of: datetime

    def hear(self, feedback: FeedbackRecorded, now: datetime) -> None:
        weight = WEIGHT_OF[feedback.evidence]
        wanted = weight if feedback.evidence == "wanted" else 0
        unwanted = weight - wanted - WEIGHT_OF["ignored"] * feedback.was_ignored
        weighed = [
            share * rate**wanted * (1 - rate) ** unwanted
            for share, rate in zip(self._at(now), RATES, strict=True)
        ]
        self.belief, self.as_of = tuple(round(each / sum(weighed), 4) for each in weighed), now

    def accept_rate(self, now: datetime) -> float:
        return round(sum(s * rate for s, rate in zip(self._at(now), RATES, strict=True)), 3)

    def _at(self, now: datetime) -> list[float]:
        doubt = max(1 - math.exp(-abs(now - self.as_of) / A_MIND_LASTS), LEAST_DOUBT)
        return [(1 - doubt) * b + doubt * p for b, p in zip(self.belief, PRIOR, strict=True)]
