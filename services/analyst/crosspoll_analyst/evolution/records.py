"""Answered cases: which show a prompt's failures, and which are fit to test another."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from crosspoll_analyst.case import Case
from crosspoll_analyst.grounding.words import plain, terms
from crosspoll_events.answers import CitedAnswer
from crosspoll_events.prompts import PromptText

LOW_RATING = 2
SAME_QUESTION = 0.7
"""The share of their terms that two questions have in common."""
LONGEST_PART = 600
MOST_REMOVED = 3


@dataclass(frozen=True)
class Record:
    case: Case
    answer: CitedAnswer
    rating: int | None = None
    comment: str = ""
    edited: str = ""
    withheld: bool = False
    """It may quote a document that the person has since stopped sharing."""

    @property
    def documents(self) -> set[str]:
        """The URLs of the person's own that it drew on."""
        evidence = self.case.evidence
        return {each.url for each in evidence if each.kind == "document" and each.document_id}

    @cached_property
    def terms(self) -> set[str]:
        return terms(self.case.question)

    def is_private(self, unshared_at: datetime | None) -> bool:
        case, brief = self.case, self.case.opened.brief
        from_a_source = brief or any(each.is_own for each in case.evidence) or self._is_follow_up
        return (
            self.withheld
            or case.stays_local
            or any(each.private for each in case.opened.inquiry.earlier)
            or any(each.local_only for each in case.evidence)
            or bool(brief and not brief.public)
            or bool(from_a_source and unshared_at and case.since <= unshared_at)
        )

    def is_related_to(self, other: "Record") -> bool:
        shared, in_all = len(self.terms & other.terms), len(self.terms | other.terms)
        return shared >= SAME_QUESTION * in_all or self._follows(other) or other._follows(self)

    @property
    def _is_follow_up(self) -> bool:
        return bool(self.case.opened.inquiry.earlier)

    def _follows(self, other: "Record") -> bool:
        """By the questions too, which hold a thread together when a case in it is deleted."""
        inquiry, before = self.case.opened.inquiry, other.case.opened.inquiry
        theirs = {before.question, *(each.question for each in before.earlier)}
        return inquiry.follows == other.case.id or any(
            e.question in theirs for e in inquiry.earlier
        )


def withholding(records: Sequence[Record], shared: Set[str]) -> list[Record]:
    """Marks those that drew on a document whose URL is not `shared` now, and their follow-ups.

    So a removed document counts as local-only, as does a followed case that is not among these.
    """
    clear = {""}
    for record in sorted(records, key=lambda each: each.case.since):
        if record.documents <= shared and record.case.opened.inquiry.follows in clear:
            clear.add(record.case.id)
    return [replace(record, withheld=record.case.id not in clear) for record in records]


def families(records: Sequence[Record]) -> list[list[Record]]:
    """Each is a question with its repeats and follow-ups, which count as one test."""
    found: list[list[Record]] = []
    for record in records:
        joined, apart = [], []
        for family in found:
            if any(map(record.is_related_to, family)):
                joined += family
            else:
                apart.append(family)
        found = [*apart, [*joined, record]]
    return found


def untouched(records: Sequence[Record], used: Set[str]) -> Iterator[list[Record]]:
    for family in families(records):
        cases = [record.case for record in family]
        if not any(case.id in used or case.opened.inquiry.follows in used for case in cases):
            yield family


def failure_of(record: Record, text: PromptText) -> dict[str, str] | None:
    """What a rewriter is told, if this version took its step and something went wrong."""
    step = getattr(record.case, text.prompt_name)
    if not step or step.prompt_version != text.label:
        return None
    answer, faults = record.answer, {}
    if any(each.outcome in ("unparsable", "truncated") for each in step.attempts):
        faults["unreadable"] = "The output was cut off, or not in the shape asked for."
    if record.rating and record.rating <= LOW_RATING:
        faults["ratedLow"] = record.comment or "The person gave no reason."
    if text.prompt_name == "synthesizer":
        removed = (f"{each.text} ({each.reason})" for each in answer.removed[:MOST_REMOVED])
        faults |= {"editedTo": record.edited, "removed": " ".join(removed)}
    if not any(faults.values()):
        return None
    told = {"question": record.case.question, "written": _written(record, text), **faults}
    return {key: plain(value)[:LONGEST_PART] for key, value in told.items() if value}


def _written(record: Record, text: PromptText) -> str:
    case = record.case
    if text.prompt_name == "research" and case.research:
        return "; ".join(case.research.queries[1:])
    if text.prompt_name == "planner" and case.planner:
        return " ".join((*case.planner.plan.actions, *case.planner.plan.open_questions))
    return record.answer.summary
