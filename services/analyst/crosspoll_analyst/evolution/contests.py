"""How each prompt is run on a recorded case, and what the checks leave of its output."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from crosspoll_analyst import drafting, queries
from crosspoll_analyst.agents import planner
from crosspoll_analyst.agents.research import MOST_QUERIES, Searches
from crosspoll_analyst.case import Case
from crosspoll_analyst.grounding.drafts import check_draft
from crosspoll_analyst.grounding.judges import Judge
from crosspoll_analyst.grounding.words import terms
from crosspoll_analyst.planning import MOST_ACTIONS, MOST_OPEN_QUESTIONS, plan_from
from crosspoll_events.prompts import PromptName, PromptScore

M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class Entry:
    """One version's output, checked."""

    kept: Sequence[str] = ()
    removed: Sequence[str] = ()
    readable: bool = True

    @property
    def score(self) -> PromptScore:
        return PromptScore(kept=len(self.kept), removed=len(self.removed), readable=self.readable)


@dataclass(frozen=True)
class Contest(Generic[M]):
    data_for: Callable[[Case], Mapping[str, object] | None]
    """None if the case cannot test this prompt. It leaves out nothing that is local-only."""
    output: type[M]
    most_tokens: int
    check: Callable[[Case, M, Judge], Awaitable[Entry]]
    aim: str
    """What the judge is to look for."""


async def _check_sentences(case: Case, draft: drafting.Draft, judge: Judge) -> Entry:
    kept, removed = await check_draft(drafting.sentences_of(draft), case.evidence, judge)
    return Entry([each.text for each in kept], [each.text for each in removed])


async def _check_plan(case: Case, said: planner.Proposal, _: Judge) -> Entry:
    items = [*said.actions[:MOST_ACTIONS], *said.open_questions[:MOST_OPEN_QUESTIONS]]
    # Both kinds meet the same checks, but the person's own to-dos are put among the actions.
    passed = {item: plan_from(case, unknown=[item]).open_questions for item in items}
    return Entry([i for i in passed if passed[i]], [i for i in passed if not passed[i]])


async def _check_queries(case: Case, said: Searches, _: Judge) -> Entry:
    """A query is wasted if it repeats the question or another query, or is about neither."""
    asked = terms(queries.public_query(case.opened.inquiry))
    kept: list[str] = []
    removed: list[str] = []
    for query in map(queries.for_outside, said.queries[:MOST_QUERIES]):
        is_new = terms(query) not in (asked, *map(terms, kept))
        (kept if is_new and terms(query) & asked else removed).append(query)
    return Entry(kept, removed)


CONTESTS: dict[PromptName, Contest[Any]] = {
    "synthesizer": Contest(
        lambda case: drafting.data_for(case, hosted=False),
        drafting.Draft,
        drafting.MOST_TOKENS,
        _check_sentences,
        "answers the question more directly and fully, with less padding",
    ),
    "planner": Contest(
        lambda case: planner.data_for(case, hosted=False),
        planner.Proposal,
        planner.MOST_TOKENS,
        _check_plan,
        "gives more specific and useful next steps and open questions",
    ),
    "research": Contest(
        lambda case: {"question": queries.public_query(case.opened.inquiry)},
        Searches,
        200,
        _check_queries,
        "has the search queries that are likelier to find all that the question needs",
    ),
}
