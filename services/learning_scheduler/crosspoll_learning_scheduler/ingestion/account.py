"""What a run did, in words that quote no question and no page."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from crosspoll_events.ingestion import IngestionFinished, InterestTurn
from crosspoll_events.interests import Followed

MOST_NAMED = 5


@dataclass
class Account:
    kept: Counter[str] = field(default_factory=Counter)
    """By where they came from."""
    updated: int = 0
    confirmed: int = 0
    copies: int = 0
    unread: list[str] = field(default_factory=list)
    """For each page that could not be read, why."""
    remarks: list[str] = field(default_factory=list)
    _turns: dict[str, str] = field(default_factory=dict)
    _failures: list[str] = field(default_factory=list)
    _has_answer: bool = False

    def answered(self, interest: Followed) -> None:
        self._turns.setdefault(interest.id, "")
        self._has_answer = True

    def failed(self, interest: Followed, problem: str) -> None:
        self._turns[interest.id] = problem
        named = interest.kind == "topic" or interest.label in problem
        self._failures.append(problem if named else f"{interest.label}: {problem}")

    def keep(self, interest: Followed) -> None:
        self.kept[_source(interest)] += 1

    def closed(self, run_id: str, model_problems: Sequence[str], problem: str) -> IngestionFinished:
        changes = [f"Kept {_pages(count)} {source}." for source, count in self.kept.items()]
        if self.updated:
            changes.append(f"Updated {_pages(self.updated)} that had changed.")
        if self.confirmed:
            changes.append(f"Read {_pages(self.confirmed)} again, and found no change.")
        failures = _listed(self._failures)
        if not (problem or self._has_answer or changes):
            problem, failures = failures, ""
        notes = ["" if changes or problem else "Nothing new was found.", failures]
        if self.copies:
            notes.append(f"Left out {_pages(self.copies)} with the text of another.")
        if self.unread:
            notes.append(f"Could not read {_pages(len(self.unread))}: {_listed(self.unread)}")
        if model_problems:
            count, why = _pages(len(model_problems)), _listed(model_problems)
            notes.append(f"Shortened {count} without the model: {why}")
        return IngestionFinished(
            run_id=run_id,
            changes=tuple(changes),
            note=" ".join(filter(None, [*notes, *dict.fromkeys(self.remarks)])),
            problem=problem,
            turns=tuple(InterestTurn(interest_id=k, problem=v) for k, v in self._turns.items()),
        )


def _source(interest: Followed) -> str:
    if interest.origin == "cases":
        return "on what you have asked about"
    return f"on “{interest.label}”" if interest.kind == "topic" else f"from {interest.label}"


def _pages(count: int) -> str:
    return "1 page" if count == 1 else f"{count} pages"


def _listed(problems: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(problems))
    more = f" And {len(distinct) - MOST_NAMED} more." if distinct[MOST_NAMED:] else ""
    return " ".join(distinct[:MOST_NAMED]) + more
