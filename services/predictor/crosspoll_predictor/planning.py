"""Compares what the rules offer in a frame with what has been said."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from crosspoll_common.failures import describe
from crosspoll_events.envelope import Event
from crosspoll_events.frames import ContextFrame
from crosspoll_events.predictions import (
    PlanChanged,
    Prediction,
    PredictionRevised,
    PredictionsMade,
    PredictionWithdrawn,
    RuleFailed,
)
from crosspoll_events.settings import Settings
from crosspoll_predictor.candidates import ROUTINE, Candidate, Rule
from crosspoll_predictor.predicting import due_at, from_candidate, occurrence_key, wording
from crosspoll_predictor.state import PredictorState

MOST_CANDIDATES_A_RULE = 300


@dataclass
class Offer:
    candidates: dict[str, tuple[str, Candidate]] = field(default_factory=dict)
    """Each with its rule's name, by occurrence key."""
    failures: dict[str, str] = field(default_factory=dict)

    def mark_local_only(self, shareable: "Offer") -> None:
        """Whatever differs from what the same rules offer without the local-only sources."""
        for key, (rule, candidate) in self.candidates.items():
            _, other = shareable.candidates.get(key, (rule, None))
            if not other or _content(other) != _content(candidate):
                self.candidates[key] = rule, candidate.model_copy(update={"local_only": True})


def _content(candidate: Candidate) -> object:
    return candidate.title, candidate.text, candidate.action


def offer(rules: Mapping[str, Rule], frame: ContextFrame, settings: Settings) -> Offer:
    found = Offer()
    for name, rule in rules.items():
        if settings.rules.get(name, True):
            try:
                offered = islice(rule(frame, settings), MOST_CANDIDATES_A_RULE)
                found.candidates |= {
                    occurrence_key(name, candidate.key): (name, candidate)
                    for candidate in map(Candidate.model_validate, offered)
                }
            except Exception as error:  # Somebody's plugin must not cost anybody a reminder.
                found.failures[name] = describe(error, within=rule.__module__.partition(".")[0])
    others = (candidate for rule, candidate in found.candidates.values() if rule != ROUTINE)
    told = {pattern_id for candidate in others for pattern_id in candidate.pattern_ids}
    found.candidates = {
        key: (rule, candidate)
        for key, (rule, candidate) in found.candidates.items()
        if rule != ROUTINE or told.isdisjoint(candidate.pattern_ids)
    }
    return found


def plan(
    rules: Mapping[str, Rule],
    state: PredictorState,
    frame: ContextFrame,
    now: datetime,
    twin_due: datetime | None,
    shareable: ContextFrame | None = None,
) -> Iterator[Event]:
    """In this order, so that safety knows what is void and what is coming before it ranks."""
    offered = offer(rules, frame, state.settings)
    if shareable:
        offered.mark_local_only(offer(rules, shareable, state.settings))
    yield from (RuleFailed(rule=rule, error=error) for rule, error in offered.failures.items())

    forgotten = []
    for key, said in state.said.items():
        if key in offered.candidates:
            rule, candidate = offered.candidates[key]
            if candidate.keeps_current and said.expires_at > now:
                latest = from_candidate(state, frame, rule, candidate, now)
                if wording(latest) != said.wording:
                    yield PredictionRevised(
                        prediction=latest.model_copy(update={"id": said.prediction_id})
                    )
        elif said.rule in offered.failures:
            continue
        elif said.expires_at > now:
            yield PredictionWithdrawn(
                prediction_id=said.prediction_id, occurrence_key=key, expires_at=said.expires_at
            )
        else:
            forgotten.append(key)

    unsaid = [
        (due_at(state, candidate), rule, candidate)
        for key, (rule, candidate) in offered.candidates.items()
        if key not in state.said
    ]
    ahead = [(at, c) for at, _, c in unsaid if now < at < c.expires_at]
    next_at = min(filter(None, (twin_due, *(at for at, _ in ahead))), default=None)
    critical = tuple(sorted({at for at, c in ahead if c.time_critical}))
    if forgotten or (next_at, critical) != (state.next_at, state.time_critical_at):
        yield PlanChanged(next_at=next_at, time_critical_at=critical, forgotten=tuple(forgotten))

    due = [
        from_candidate(state, frame, rule, candidate, now)
        for at, rule, candidate in unsaid
        if at <= now < candidate.expires_at
    ]
    # Among equals the first leads a merged card, which should have a reminder's title and link.
    due.sort(key=lambda prediction: prediction.category != "preparation")
    if predictions := (*due, *_missed(rules, state, offered, now)):
        yield PredictionsMade(predictions=predictions)


def _missed(
    rules: Mapping[str, Rule], state: PredictorState, offered: Offer, now: datetime
) -> Iterator[Prediction]:
    """What came due and ran out since the last frame. Safety will record each as missed."""
    earlier = state.previous_frame
    if not earlier or (state.next_at and state.next_at > now):
        return
    for key, (rule, candidate) in offer(rules, earlier, state.settings).candidates.items():
        still_useful = key in offered.candidates and offered.candidates[key][1].expires_at > now
        slept_through = earlier.timestamp < due_at(state, candidate) < candidate.expires_at <= now
        if slept_through and not still_useful and key not in state.said:
            yield from_candidate(state, earlier, rule, candidate, now)
