"""Hooks for plugins, and the preferences learned from them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from crosspoll_client.intel_models import (
    MOST_HOOKS_AT_ONCE,
    Autonomy,
    Decision,
    Guidance,
    HookReport,
    IntelStatus,
    Memory,
    Observed,
)
from crosspoll_client.transport import Transport, Unreachable, segment
from crosspoll_events.autonomy import Level
from crosspoll_events.preferences import Preference

_BYTES_AT_ONCE = 900_000


class IntelApi(Transport):
    def observe(self, *hooks: HookReport) -> Observed:
        """Any number, in any order. It returns once they have been learned from."""
        new = 0
        for batch in _batches(sorted(hooks, key=lambda hook: hook.time)):
            body, headers = b"[%b]" % b",".join(batch), {"Content-Type": "application/json"}
            new += self.call("POST", "/intel/hooks", content=body, headers=headers)["new"]
        return Observed(new=new, known=len(hooks) - new)

    def guidance(self, plugin: str, command: str, *, about: str = "") -> Guidance:
        """`about` is any text in which a company or a contact may come up."""
        wanted = {"plugin": plugin, "command": command, "about": about}
        return Guidance.model_validate(self.call("POST", "/intel/guidance", json=wanted))

    @contextmanager
    def running(
        self, plugin: str, command: str, *, company: str = "", contact: str = ""
    ) -> Iterator[Guidance]:
        """Wraps a command: it gives the guidance, and reports the start and how it ended.

        While crosspoll cannot be reached, the command runs all the same, without guidance.
        """
        where = {"plugin": plugin, "command": command, "company": company, "contact": contact}

        def report(**what: str) -> None:
            with suppress(Unreachable):
                self.observe(HookReport.model_validate(where | what | {"time": datetime.now(UTC)}))

        guidance = Guidance()
        with suppress(Unreachable):
            guidance = self.guidance(plugin, command, about=f"{company}\n{contact}")
            report(event="pre_command")
        try:
            yield guidance
        except Exception as error:
            report(event="error", detail=type(error).__name__)
            report(event="post_command", outcome="failure")
            raise
        report(event="post_command", outcome="success")

    def decide(self, plugin: str, kind: str) -> Decision:
        """How far the plugin may go this time. The answer is logged."""
        asked = {"plugin": plugin, "kind": kind}
        return Decision.model_validate(self.call("POST", "/intel/decisions", json=asked))

    def decisions(self, *, limit: int | None = None) -> list[Decision]:
        found = self.call("GET", "/intel/decisions", params={"limit": limit})
        return [Decision.model_validate(each) for each in found]

    def grant(self, plugin: str, kind: str, level: Level) -> Autonomy:
        """`ask` takes back what was granted or earned."""
        grant = {"plugin": plugin, "kind": kind, "level": level}
        return Autonomy.model_validate(self.call("PUT", "/intel/autonomy", json=grant))

    def intel_status(self) -> IntelStatus:
        return IntelStatus.model_validate(self.call("GET", "/intel"))

    def patterns(self) -> list[Preference]:
        return [Preference.model_validate(each) for each in self.call("GET", "/intel/patterns")]

    def review_pattern(
        self, pattern_id: str, *, approved: bool, everywhere: bool = False
    ) -> Preference:
        review = {"approved": approved, "everywhere": everywhere}
        path = f"/intel/patterns/{segment(pattern_id)}/review"
        return Preference.model_validate(self.call("POST", path, json=review))

    def forget_pattern(self, pattern_id: str) -> None:
        self.call("DELETE", f"/intel/patterns/{segment(pattern_id)}")

    def reset_intel(self, plugin: str | None = None) -> None:
        """Forget one plugin's tastes, workflows and autonomy, or everyone's."""
        self.call("DELETE", "/intel", params={"plugin": plugin})

    def memories(self, about: str | None = None) -> list[Memory]:
        found = self.call("GET", "/intel/memories", params={"about": about})
        return [Memory.model_validate(each) for each in found]


def _batches(hooks: Iterable[HookReport]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for hook in hooks:
        body = hook.model_dump_json(exclude_defaults=True).encode()
        if len(batch) == MOST_HOOKS_AT_ONCE or size + len(body) > _BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
        batch.append(body)
        size += len(body)
    if batch:
        yield batch
