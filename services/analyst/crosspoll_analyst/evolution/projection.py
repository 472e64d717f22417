"""A row for each version but the built-in one, and one for each use that was made of a case."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.prompts import (
    PromptPairTested,
    PromptPromoted,
    PromptRewritten,
    PromptSetAside,
    PromptTrialScored,
    PromptTrialStarted,
    PromptVersionAdded,
    TrialScore,
)

VERSIONS = Table(
    "prompt_versions",
    (
        *("version_id", "prompt_name", "number", "guidance", "author"),
        *("status", "reason", "against", "tally"),
    ),
    Retention.FOREVER,
)
USED_CASES = Table("prompt_cases", ("case_id", "used_by"), Retention.FEEDBACK)
TABLES = (VERSIONS, USED_CASES)


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case PromptVersionAdded():
            yield VERSIONS.put(
                data.label, **dict(data), status="draft", reason="", tally=TrialScore()
            )
        case PromptTrialStarted():
            yield VERSIONS.patch(
                data.label, status="testing", reason="", against=data.against, tally=TrialScore()
            )
        case PromptTrialScored():
            yield VERSIONS.patch(data.label, tally=data.tally)
        case PromptPromoted():
            yield VERSIONS.patch(data.label, status="active", reason=data.reason)
        case PromptSetAside():
            yield VERSIONS.patch(data.label, status=data.status, reason=data.reason)
        case PromptRewritten():
            yield from (_used(case_id, data.prompt_name) for case_id in data.case_ids)
        case PromptPairTested():
            yield _used(data.case_id, data.trial_id)


def _used(case_id: str, used_by: str) -> Change:
    return USED_CASES.put(f"{used_by}/{case_id}", case_id=case_id, used_by=used_by)
