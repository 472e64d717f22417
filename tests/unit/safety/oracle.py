"""Reads a finished log, and names each promise that it breaks. It shares no code with the rails."""

from collections import Counter
from datetime import datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from crosspoll_events.envelope import Envelope
from crosspoll_events.predictions import Prediction
from crosspoll_events.settings import Settings
from crosspoll_router.projection import CARDS


class Interruption(NamedTuple):
    at: datetime
    request: Envelope
    approval: Envelope
    settings: Settings
    """Those that had been logged when it was approved."""
    shown: list[Prediction]
    """Read off the text that the device got."""


class Oracle:
    def __init__(self, world):
        self.world = world
        self.log = [record.event() for record in world.log]
        self.by_id = {event.id: event for event in self.log}
        self.made = {p.id: p for data in self._all("predictions_made") for p in data.predictions}
        self.interruptions = [
            self._interruption(result)
            for result in self._all("delivery_published")
            if result.kind == "card" and not result.is_fallback
        ]

    def broken(self):
        checks = (self._limits, self._quiet, self._stale, self._unwanted, self._once, self._ends)
        return {promise for check in checks for promise in check()}

    def _limits(self):
        for count, card in enumerate(self.interruptions, 1):
            times, safety = [each.at for each in self.interruptions[:count]], card.settings.safety
            for rail, most, seconds in (
                ("hourly_limit", safety.max_per_hour, 3600),
                ("daily_limit", safety.max_per_day, 86_400),
                ("burst_limit", safety.burst_limit, safety.burst_window_sec),
                ("min_interval", 1, safety.min_interval_sec),
            ):
                span = timedelta(seconds=seconds)
                starts = [start for start in times if start <= card.at < start + span]
                if any(sum(start <= t < start + span for t in times) > most for start in starts):
                    yield rail

    def _quiet(self):
        for card in self.interruptions:
            delivery = card.settings.delivery
            start = time.fromisoformat(delivery.quiet_hours.start)
            end = time.fromisoformat(delivery.quiet_hours.end)
            clock = card.at.astimezone(ZoneInfo(card.settings.timezone)).time()
            quiet = start <= clock < end if start <= end else clock >= start or clock < end
            urgent = any(p.may_wake for p in card.approval.data.predictions)
            if quiet and not (urgent and delivery.urgent_override_quiet):
                yield "quiet_hours"

    def _stale(self):
        for card in self.interruptions:
            gone = {w.prediction_id for w in self._all("prediction_withdrawn", card.request)}
            if any(prediction.id in gone for prediction in card.shown):
                yield "withdrawn"
            if any(prediction.expires_at <= card.request.time for prediction in card.shown):
                yield "expiry"
        showing = set()
        for result in self._all("delivery_published"):
            if result.at >= self.by_id[result.request_id].data.delivery.expires_at:
                yield "expiry"
            if result.kind == "card" and not result.is_fallback:
                showing.add(result.card_id)
            elif result.card_id not in showing:
                yield "follow_up_without_a_card"
            elif result.kind == "withdraw":
                showing.remove(result.card_id)

    def _unwanted(self):
        for card in self.interruptions:
            muted, dismissed = set(), set()
            for event in self.log[: card.approval.cause.sequence]:
                if event.type == "topic_unmuted":
                    muted.discard(event.data.topic_key)
                elif event.type == "feedback_recorded" and event.data.outcome == "rejected":
                    dismissed.add(event.data.prediction.occurrence_key)
                    if event.data.rejection_reason == "never_again":
                        muted.add(event.data.prediction.topic_key)
            for prediction in card.approval.data.predictions:
                if prediction.topic_key in muted:
                    yield "muted"
                if prediction.occurrence_key in dismissed:
                    yield "exact_rejection"
                if prediction.confidence < card.settings.prediction.min_confidence:
                    yield "confidence"

    def _once(self):
        verdicts = Counter((s.prediction.id, s.attempt) for s in self._all("prediction_suppressed"))
        verdicts.update(
            (p.id, a.attempt) for a in self._all("card_approved") for p in a.predictions
        )
        if any(count > 1 for count in verdicts.values()):
            yield "one_verdict"
        if any((made, 1) not in verdicts for made in self.made):
            yield "a_verdict_for_each"
        approvals = [card.approval.id for card in self.interruptions]
        if len(approvals) != len(set(approvals)):
            yield "one_card_for_an_approval"
        answers = [closed for closed in self._all("card_closed") if closed.outcome != "expired"]
        if len(answers) != len({closed.card_id for closed in answers}):
            yield "first_answer_wins"
        recorded = [
            f.prediction.id for f in self._all("feedback_recorded") if f.outcome != "expired"
        ]
        if sorted(recorded) != sorted(p.id for closed in answers for p in closed.predictions):
            yield "one_feedback_for_an_answer"

    def _ends(self):
        rows = {row["id"]: row for row in self.world.rows(CARDS)}
        for prediction_id in self.made:
            row = rows[rows[prediction_id]["merged_into"] or prediction_id]
            if row["stage"] in ("held", "open", "snoozed"):
                yield "every_card_ends"
            if not (row["delivered_at"] or row["reason"] or row["responded_at"]):
                yield "every_silence_has_a_reason"
        safety, router = (self.world.users[name].state for name in ("safety", "router"))
        if safety.waiting or router.queue:
            yield "nothing_is_left_waiting"

    def _all(self, event_type, known_to=None):
        """Of that type; if `known_to` is a decision, only those that its service had read."""
        log = self.log[: known_to.cause.sequence] if known_to else self.log
        return [event.data for event in log if event.type == event_type]

    def _interruption(self, published):
        request = self.by_id[published.request_id]
        approval = self.by_id[request.cause.id]
        names = [line.split()[0] for line in request.data.delivery.body.splitlines()]
        settings = self._all("settings_changed", approval)[-1].settings
        shown = [self.made[name] for name in names if name != "And"]
        return Interruption(published.at, request, approval, settings, shown)
