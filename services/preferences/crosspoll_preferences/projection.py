"""One row for each hook, without its texts, and one for each decision."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.actions import ActionWeighed
from crosspoll_events.autonomy import ActionJudged, AutonomyDecided
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.preferences import OWN, CorrectionsDropped, HooksReported

HOOKS = Table("hooks", ("happened_at", "event", "plugin", "command", "outcome"), Retention.PATTERNS)
DECISIONS = Table(
    "decisions", ("decided_at", "plugin", "kind", "level", "answer", "reason"), Retention.PATTERNS
)


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case HooksReported():
            for hook in data.hooks:
                yield HOOKS.put(
                    hook.id,
                    happened_at=hook.time,
                    event=hook.event,
                    plugin=hook.plugin,
                    command=hook.command,
                    outcome=hook.outcome,
                )
                if hook.event == "decision_point":
                    yield DECISIONS.put(
                        hook.id,
                        decided_at=hook.time,
                        plugin=hook.plugin,
                        kind=hook.kind,
                        answer=hook.outcome,
                        reason=hook.detail or "the plugin reported it",
                    )
        case CorrectionsDropped():
            yield from (table.delete(key) for key in data.hook_ids for table in (HOOKS, DECISIONS))
        case AutonomyDecided():
            yield _ruling(event, data.decision_id, data.plugin, data.kind, data)
        case ActionWeighed():
            yield _ruling(event, data.card_id, OWN, data.command, data)
        case ActionJudged():  # Not the card's closing, which would expire before the row.
            yield DECISIONS.patch(data.card_id, answer="accepted" if data.approving else "rejected")


def _ruling(
    event: Envelope, row_id: str, plugin: str, kind: str, ruling: AutonomyDecided | ActionWeighed
) -> Change:
    return DECISIONS.put(
        row_id,
        decided_at=event.time,
        plugin=plugin,
        kind=kind,
        level=ruling.level,
        reason=ruling.reason,
    )
