"""Questions, and the cases that they open."""

import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, BeforeValidator, Field, model_validator

from crosspoll_client.fields import Key, Name, Request, Text
from crosspoll_client.transport import Transport, Unreachable, segment
from crosspoll_events.answers import CitedAnswer, Mode, Route
from crosspoll_events.cases import Agent, Inquiry, Step
from crosspoll_events.model import Model
from crosspoll_events.predictions import Cost

OUTAGE_PATIENCE_SECONDS = 60
RECONNECT_SECONDS = 0.5


def _day_or_instant(given: object) -> date:
    """Left to itself, pydantic would take a date for its midnight, or midnight for a date."""
    for kind in (date, datetime):
        with suppress(ValueError):
            if 1900 <= (parsed := kind.fromisoformat(str(given).strip())).year <= 2200:
                return parsed
    raise ValueError("write it like 2026-03-17 or 2026-03-17T09:30")


class Question(Request):
    question: Text
    key: Key | None = None
    """Asking again under the same key gives the same case."""
    as_of: Annotated[datetime | date, BeforeValidator(_day_or_instant)] | None = None
    """Nothing from after it is used. A date means the end of that day, in the user's zone."""
    mode: Mode | None = None
    pack: Name | None = None
    """These two overrule the switchboard."""
    agent: Agent | None = None
    """To be run alone, on whatever it needs from the steps before it."""
    private: bool = False
    """It goes to no outside search, and to no hosted model."""
    follows: Key | None = None
    """The case that it follows up, whose privacy and date it takes on."""
    simulate: bool = False
    """Start a simulation from the answer."""

    @model_validator(mode="after")
    def _has_answer_to_simulate(self) -> Self:
        if self.simulate and self.agent not in (None, "synthesizer"):
            raise ValueError(
                f"{self.agent} alone gives no answer to simulate. Leave out agent or simulate"
            )
        return self


class CaseRating(Request):
    rating: int = Field(ge=1, le=5)
    comment: Text | None = None


class CaseEdit(Request):
    text: Text


class CaseStep(Model):
    step: Step
    time: AwareDatetime
    note: str
    """What it came to, in a sentence."""
    milliseconds: int
    cost: Cost
    result: dict[str, Any]
    """The data of its event."""


class CaseListing(Model):
    id: str
    time: AwareDatetime
    question: str
    status: Literal["open", "answered", "refused"]
    reason: str = ""
    """Why it was refused."""
    card_id: str = ""
    """If it is a card's brief."""
    summary: str = ""
    confidence: float | None = None
    rating: int | None = None
    edited: str = ""
    """The person's own version of the summary."""


class Case(CaseListing):
    inquiry: Inquiry
    route: Route | None = None
    answer: CitedAnswer | None = None
    """Absent while it is open, or if an agent before the synthesizer was run alone."""
    answered_at: AwareDatetime | None = None
    comment: str = ""
    steps: tuple[CaseStep, ...] = ()
    cost: Cost = Cost()


class CaseProgress(Model):
    """A step that has ended or, on the last line, the closed case."""

    step: CaseStep | None = None
    case: Case | None = None


class CasesApi(Transport):
    def ask(self, question: str, **options: Any) -> Case:
        """Returns the case once it is answered. The options are the fields of `Question`."""
        opened = self.open_case(Question(question=question, **options))
        return self.closed_case(opened.id)

    def open_case(self, question: Question) -> Case:
        """Returns at once, while the work goes on."""
        body = question.model_dump(mode="json")
        return Case.model_validate(self.call("POST", "/cases", json=body))

    def closed_case(self, case_id: str) -> Case:
        """Waits for it, however long that takes."""
        *_, case = self.follow_case(case_id)
        assert isinstance(case, Case)
        return case

    def follow_case(self, case_id: str) -> Iterator[CaseStep | Case]:
        """Each step once, as it ends, and then the closed case. It rides out a restart."""
        path, give_up = f"/cases/{segment(case_id)}/progress", None
        seen: list[Step] = []
        while True:
            started = time.monotonic()
            try:
                for line in self.stream("GET", path, params={"seen": seen}):
                    progress = CaseProgress.model_validate(line)
                    if progress.case:
                        yield progress.case
                        return
                    if progress.step:
                        seen.append(progress.step.step)
                        yield progress.step
            except Unreachable:
                now = time.monotonic()
                if give_up is None or now - started > OUTAGE_PATIENCE_SECONDS:
                    give_up = now + OUTAGE_PATIENCE_SECONDS
                if now > give_up:
                    raise
            time.sleep(RECONNECT_SECONDS)

    def cases(
        self, search: str | None = None, *, limit: int | None = None, before: str | None = None
    ) -> list[CaseListing]:
        """Newest first. For the next page, give the last one's id as `before`."""
        found = self.call("GET", "/cases", params={"q": search, "limit": limit, "before": before})
        return [CaseListing.model_validate(case) for case in found]

    def case(self, case_id: str) -> Case:
        return Case.model_validate(self.call("GET", f"/cases/{segment(case_id)}"))

    def rate_case(self, case_id: str, rating: int, comment: str | None = None) -> Case:
        path, body = f"/cases/{segment(case_id)}/rating", {"rating": rating, "comment": comment}
        return Case.model_validate(self.call("PUT", path, json=body))

    def edit_case(self, case_id: str, text: str) -> Case:
        """Say how the summary should have read. It teaches your taste."""
        path = f"/cases/{segment(case_id)}/edit"
        return Case.model_validate(self.call("PUT", path, json={"text": text}))

    def delete_case(self, case_id: str) -> None:
        self.call("DELETE", f"/cases/{segment(case_id)}")
