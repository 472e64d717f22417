"""What cards may run."""

from crosspoll_client.fields import Request
from crosspoll_client.transport import Transport, segment
from crosspoll_events.actions import ExecutorSummary
from crosspoll_events.autonomy import Level


class Command(ExecutorSummary):
    allowed: bool
    """It is on the allow-list, `actions.allow`."""
    level: Level
    """The autonomy that it has earned or been granted, under your cap."""
    approved: bool
    """That level lets it act. Undoing or faulting a run takes that back."""


class Permission(Request):
    unasked: bool
    """True allows it, and grants it `notify`. False takes back both."""


class ActionsApi(Transport):
    def commands(self) -> list[Command]:
        return [Command.model_validate(command) for command in self.call("GET", "/actions")]

    def permit(self, command: str, *, unasked: bool) -> Command:
        """Say whether a near-certain card may run it without asking."""
        changed = self.call("PUT", f"/actions/{segment(command)}", json={"unasked": unasked})
        return Command.model_validate(changed)
