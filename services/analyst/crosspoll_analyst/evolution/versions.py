"""What can happen to a version, whether a trial or the person decides it."""

from collections.abc import Iterator
from typing import Literal

from crosspoll_analyst.evolution.state import Evolution
from crosspoll_events.envelope import Event
from crosspoll_events.prompts import (
    BUILT_IN,
    OfPrompt,
    PromptName,
    PromptPromoted,
    PromptSetAside,
    PromptText,
    PromptTrialStarted,
    PromptVersionAdded,
)


def add(
    state: Evolution,
    name: PromptName,
    guidance: str,
    version_id: str,
    author: Literal["model", "person"],
) -> PromptVersionAdded:
    return PromptVersionAdded(
        prompt_name=name,
        number=state.lineages[name].latest + 1,
        guidance=guidance,
        version_id=version_id,
        author=author,
    )


def start_trial(state: Evolution, text: PromptText) -> PromptTrialStarted:
    current = state.current(text.prompt_name)
    against = {"against": current.number, "against_fingerprint": current.fingerprint}
    return PromptTrialStarted.model_validate(dict(text) | against)


def put_on_trial(state: Evolution, text: PromptText) -> Iterator[Event]:
    trial, current = state.lineages[text.prompt_name].trial, state.current(text.prompt_name)
    if text.number not in (BUILT_IN, current.number, trial and trial.started.number):
        yield from _end_trial(state, text, f"version {text.number} was put on trial")
        yield start_trial(state, text)


def promote(state: Evolution, text: PromptText, reason: str) -> Iterator[Event]:
    if (current := state.current(text.prompt_name)).number == text.number:
        return
    yield from _end_trial(state, text, f"version {text.number} was promoted")
    yield set_aside(current, "retired", f"Version {text.number} took its place.")
    yield PromptPromoted(**dict(text), reason=reason)


def roll_back(state: Evolution, unwanted: OfPrompt) -> Iterator[Event]:
    promoted = state.lineages[unwanted.prompt_name].promoted
    if not promoted or promoted[-1].number != unwanted.number:
        return
    why = f"version {unwanted.number} was rolled back"
    yield from _end_trial(state, unwanted, why)
    yield set_aside(unwanted, "rolled_back", "You rolled it back.")
    for restored in promoted[-2:-1]:
        yield PromptPromoted(**dict(restored), reason=f"It came back when {why}.")


def set_aside(
    version: OfPrompt, status: Literal["won", "lost", "retired", "rolled_back"], reason: str
) -> PromptSetAside:
    return PromptSetAside(
        prompt_name=version.prompt_name, number=version.number, status=status, reason=reason
    )


def _end_trial(state: Evolution, cause: OfPrompt, why: str) -> Iterator[PromptSetAside]:
    trial = state.lineages[cause.prompt_name].trial
    if trial and trial.started.number != cause.number:
        yield set_aside(trial.started, "retired", f"Its trial ended when {why}.")
