"""Telling the preferences service things, and reading what it has learned."""

import hashlib
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import Any

from fastapi import HTTPException

from crosspoll_client.intel_models import Autonomy, Guidance, HookReport, Memory
from crosspoll_events.envelope import Event, UnreadableEvent
from crosspoll_events.preferences import (
    ANY,
    OWN,
    CorrectionsDropped,
    Hook,
    HooksReported,
    Preference,
    PreferenceLearned,
    PreferencesReset,
)
from crosspoll_events.subjects import event_filter
from crosspoll_events.tastes import comes_up, tastes_for
from crosspoll_gateway import inbox
from crosspoll_gateway.access import Caller
from crosspoll_gateway.inbox import rebuilt, taken_in

SERVICE = "preferences"
REPORTS_AN_EVENT = 50


async def tell(caller: Caller, data: Event) -> None:
    """It returns once the views show the result."""
    await inbox.tell(caller.resources, SERVICE, caller.user, data)


async def reset(caller: Caller, plugin: str) -> None:
    """Of one plugin, or with none, of all. What was corrected then leaves the log too."""
    reports = [
        report
        async for report in _reports(caller)
        if any((h.original or h.edited) and plugin in (h.plugin, "") for h in report.hooks)
    ]
    told: list[Event] = [PreferencesReset(plugin=plugin)]
    for start in range(0, len(reports) or 1, REPORTS_AN_EVENT):  # A prompt may quote a card's edit.
        some = reports[start : start + REPORTS_AN_EVENT]
        hook_ids = tuple(hook.id for report in some for hook in report.hooks)
        told.append(CorrectionsDropped(reports=tuple(r.part_of for r in some), hook_ids=hook_ids))
    for data in told[:-1]:
        await inbox.submit(caller.resources, caller.user, data)
    await tell(caller, told[-1])


async def _reports(caller: Caller) -> AsyncIterator[HooksReported]:
    log = caller.resources.log
    subject = event_filter(user=caller.user, type_name=HooksReported.name)
    async for records in log.read([subject], 0, await log.last_sequence()):
        for record in records:
            with suppress(UnreadableEvent):
                if isinstance(report := record.event().data, HooksReported):
                    yield report


async def rows(caller: Caller, query: str, *values: object) -> list[dict[str, Any]]:
    async with rebuilt(caller.resources, SERVICE, caller.user, PreferenceLearned) as views:
        return [dict(row) for row in await views.fetch(query, caller.user, *values)]


async def preferences(caller: Caller) -> list[Preference]:
    """Those in force first, and then the best attested."""
    found = await rows(caller, "SELECT * FROM preferences.preferences_v1 WHERE user_id = $1")
    return sorted(
        (Preference.model_validate(row["preference"]) for row in found),
        key=lambda each: (not each.in_force, each.status == "rejected", -each.observations),
    )


async def autonomy(caller: Caller) -> list[Autonomy]:
    query = "SELECT * FROM preferences.autonomy_v1 WHERE user_id = $1 ORDER BY plugin, kind"
    return [Autonomy.model_validate(row) for row in await rows(caller, query)]


async def new_hooks(caller: Caller, reports: Sequence[HookReport]) -> tuple[Hook, ...]:
    hooks = {hook.id: hook for hook in map(_hook, reports)}
    resources, user = caller.resources, caller.user
    last = await resources.log.last(event_filter(user=user, type_name=HooksReported.name))
    if last and not await taken_in(resources, SERVICE, user, last.sequence):
        raise HTTPException(503, "The preferences service is behind. Try again soon.")
    query = """
        SELECT id FROM preferences.hooks_v1 LEFT JOIN preferences.learning_v1 USING (user_id)
        WHERE user_id = $1 AND id = ANY($2) AND (reset_at IS NULL OR reported_at > reset_at)
    """
    for known in await rows(caller, query, list(hooks)):
        del hooks[known["id"]]
    return tuple(hooks.values())


def speak_for(caller: Caller, plugin: str) -> None:
    if caller.scope == "plugin" and plugin == OWN:
        raise HTTPException(403, f"{OWN} is not a plugin's name. Issue a token under another.")
    if caller.scope == "plugin" and plugin != caller.holder:
        raise HTTPException(403, f"This token speaks for the plugin {caller.holder} alone.")


def guidance(known: Sequence[Preference], plugin: str, command: str, about: str) -> Guidance:
    # Another plugin might put it in a hosted model's prompt.
    known = [each for each in known if not each.local_only or each.plugin in (plugin, ANY)]
    chains = [
        each
        for each in known
        if each.in_force
        and (
            (plugin, command) in [(step.plugin, step.command) for step in each.steps[:-1]]
            or (each.steps and _is_recalled(each, about))
        )
    ]
    applied = [*tastes_for(known, plugin, command, about), *chains]
    return Guidance(
        instructions=tuple(each.instruction for each in applied),
        notices=tuple(each.notice for each in applied),
        memories=tuple(memories(applied, about)),
    )


def memories(known: Sequence[Preference], about: str | None = None) -> list[Memory]:
    """A preference is promoted for as long as it is in force, so a memory is never stale."""
    return [
        Memory(
            id=each.id,
            category="workflow" if each.steps else "preference",
            company=each.company,
            contact=each.contact,
            content=each.instruction,
            confidence=round(each.confidence * 100),
        )
        for each in known
        if each.in_force and (each.steps or each.about)
        if about is None or _is_recalled(each, about)
    ]


def _is_recalled(preference: Preference, about: str) -> bool:
    return comes_up(preference.company, about) or comes_up(preference.contact, about)


def _hook(report: HookReport) -> Hook:
    digest = hashlib.sha256(report.model_dump_json(exclude_defaults=True).encode()).hexdigest()
    fields = report.model_dump(by_alias=False, exclude_none=True) | {"id": digest[:20]}
    if report.event == "decision_point":
        answers = {"success": "accepted", "failure": "rejected", "degraded": None}
        fields["outcome"] = answers.get(report.outcome or "", report.outcome)
        fields.setdefault("kind", report.command)
    return Hook.model_validate(fields)
