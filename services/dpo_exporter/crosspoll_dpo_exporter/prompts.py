"""The prompt of an answered card: what the twin was told, or would have been."""

import json
from collections.abc import Mapping
from datetime import datetime

from crosspoll_events.briefing import Briefing, instructions
from crosspoll_events.frames import ContextFrame, FrameBuilt
from crosspoll_events.predictions import Prediction
from crosspoll_events.refinement import CardPrompt
from crosspoll_events.settings import Settings
from crosspoll_events.twin import InferenceRequested, Subject

_PLUGIN = "plugin"
# The part of a frame from which a rule takes each thing that it says its card is based on.
_SECTIONS = {
    "calendar": "calendar",
    "conversation history": "conversation",
    "review requests": "tasks",
    "tasks": "tasks",
}


def of_twin_card(
    card: Prediction, request: InferenceRequested, hosted: bool, local_only: tuple[str, ...]
) -> CardPrompt:
    context, shareable = request.context, None
    if request.shareable_context and hosted:
        context = request.shareable_context
    elif request.shareable_context is not None:
        shareable = ""  # A local model saw everything, and may have repeated any of it.
    return CardPrompt(
        key=card.metadata.inference_id,
        instructions=request.instructions,
        context=context,
        shareable_context=shareable,
        local_only=local_only,
        about=_reference_to(card, request.subjects),
    )


def of_other_card(card: Prediction, built: FrameBuilt, settings: Settings) -> CardPrompt:
    briefing, is_plugins = Briefing(settings), card.rule == _PLUGIN

    def told(frame: ContextFrame) -> str:
        # A plugin speaks when it likes, which may be long after the frame last changed.
        return briefing.of(frame.model_copy(update={"timestamp": card.timestamp}))

    context, shareable = told(built.frame), None
    if built.shareable:
        is_clean = is_plugins or _rests_on_shared_sources(card, built.frame, built.shareable)
        shareable = told(built.shareable) if is_clean else ""
    return CardPrompt(
        key=card.id if is_plugins else built.frame.id,  # A plugin knows things that no frame shows.
        instructions=instructions(settings.prediction.max_predictions_per_run),
        context=context,
        shareable_context=shareable,
        local_only=built.local_only,
        about=_reference_to(card, briefing.subjects),
    )


def of_card_without_frame(
    card: Prediction, settings: Settings, local_only: Mapping[str, datetime]
) -> CardPrompt:
    """The person has no source, or the frame has expired. The time is all that is known."""
    now = f"{card.timestamp.astimezone(settings.zone):%a %H:%M}"
    return CardPrompt(
        key=card.id,
        instructions=instructions(settings.prediction.max_predictions_per_run),
        context=json.dumps({"context": {"now": now}}, separators=(",", ":")),
        shareable_context="" if local_only and card.rule != _PLUGIN else None,
        local_only=tuple(local_only),
    )


def _rests_on_shared_sources(card: Prediction, whole: ContextFrame, shared: ContextFrame) -> bool:
    if whole == shared:  # Routines are learned from history, which no frame shows.
        return "routines" not in card.based_on
    sections = [_SECTIONS.get(basis) for basis in card.based_on]
    return bool(sections) and all(
        section and getattr(whole, section) == getattr(shared, section) for section in sections
    )


def _reference_to(card: Prediction, subjects: Mapping[str, Subject]) -> str:
    topics = (card.topic_key, f"{card.topic_key}:twin")
    return next((ref for ref, subject in subjects.items() if subject.topic_key in topics), "")
