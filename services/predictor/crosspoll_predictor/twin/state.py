"""What is remembered of the twin's calls."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from pydantic import BaseModel, Field

from crosspoll_common.rules import Job
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.envelope import Envelope, Origin, Retention
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.frames import ContextFrame, FrameBuilt
from crosspoll_events.model import Model
from crosspoll_events.predictions import LAST_NOTE, Prediction, PredictionsMade, PredictionWithdrawn
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.settings import Settings
from crosspoll_events.twin import InferenceEnded, InferenceRequested, ModelsChecked
from crosspoll_predictor.candidates import TWIN
from crosspoll_predictor.twin.changes import changes_in, signals_in

DAY = timedelta(days=1)
MOST_CHANGES = 500
MOST_REMARKS = 50
FAILURES_THAT_STOP = 3
PASSING_TROUBLE_STOPS_FOR = timedelta(hours=1)
LASTING_TROUBLE = {"over_budget", "not_configured", "unpriced", "bad_key", "no_credit", "rejected"}
NOTICE = f"{TWIN}:notice:"
TROUBLE = f"{NOTICE}trouble"


class Inference(Model):
    """A job."""

    request_id: str
    request: InferenceRequested
    asked_at: datetime
    unembedded: dict[str, str]
    """Rejected texts that the suggestions are to be compared with, by prediction."""


class Call(BaseModel):
    origin: Origin
    time: datetime
    request: InferenceRequested
    ended_by: str | None = None

    def end(self, event_id: str) -> None:
        texts = {"instructions": "", "context": "", "shareable_context": None}
        self.ended_by, self.request = event_id, self.request.model_copy(update=texts)


class Remark(BaseModel):
    """Something that the twin suggested, or that the person rejected."""

    text: str
    time: datetime
    occurrence_key: str
    topic_key: str
    expires_at: datetime
    shareable: bool
    """A hosted model wrote it, so it holds nothing that one may not see."""
    needs_embedding: bool = False


class Twin(BaseModel):
    call: Call | None = None
    """The latest."""
    changes: list[str] = Field(default_factory=list)
    """Those that it has been asked about."""
    signals: list[str] = Field(default_factory=list)
    """The digests of those in the latest frame."""
    suggested: dict[str, Remark] = Field(default_factory=dict)
    rejected: dict[str, Remark] = Field(default_factory=dict)
    notices: dict[str, datetime] = Field(default_factory=dict)
    """When each was given, by occurrence key."""
    answered_by_hosted: bool = False
    local_only: tuple[str, ...] = ()
    failures: int = 0
    stopped_until: datetime | None = None

    def evolve(self, event: Envelope, settings: Settings) -> None:
        match data := event.data:
            case FrameBuilt():
                if not set(data.local_only) <= set(self.local_only):
                    self._share_less(event.id)
                self.local_only = data.local_only
                self._track(data.frame)
            case InferenceRequested():
                self.call = Call(origin=event.origin, time=event.time, request=data)
                self.changes = [*self.changes, *data.changes][-MOST_CHANGES:]
            case InferenceEnded() if (
                call := self._open_call()
            ) and call.origin.id == data.request_id:
                call.end(event.id)
                self._take_ending(data, settings, event.time)
            case PredictionsMade():
                for made in data.predictions:
                    if made.occurrence_key.startswith(NOTICE):
                        self.notices[made.occurrence_key] = event.time
                    elif made.rule == TWIN:
                        remark = _remark(made, event.time, shareable=self.answered_by_hosted)
                        self.suggested = _with(self.suggested, made.id, remark, DAY)
            case PredictionWithdrawn():
                self.suggested.pop(data.prediction_id, None)
            case FeedbackRecorded(outcome="rejected", prediction=made) if made.rule != LAST_NOTE:
                ours = self.suggested.get(made.id)
                remark = _remark(made, event.time, shareable=bool(ours and ours.shareable))
                remark.needs_embedding = data.evidence == "unwanted" and not made.embedding
                cooldown = timedelta(hours=settings.safety.rejection_cooldown_hours)
                self.rejected = _with(self.rejected, made.id, remark, max(cooldown, DAY))
            case SettingsChanged() if _terms_of(data.settings) != _terms_of(settings):
                self._start_afresh()
            case ModelsChecked():
                self._start_afresh()

    def jobs(self) -> Iterator[Job]:
        if call := self._open_call():
            inference = Inference(
                request_id=call.origin.id,
                request=call.request,
                asked_at=call.time,
                unembedded={key: r.text for key, r in self.rejected.items() if r.needs_embedding},
            )
            yield Job(f"infer/{call.origin.id}", call.origin, inference)

    def forget(self, expired: HistoryExpired) -> None:
        self.suggested, self.rejected = (
            {key: r for key, r in remarks.items() if not expired.covers(Retention.CONTEXT, r.time)}
            for remarks in (self.suggested, self.rejected)
        )
        self.notices = {
            key: time
            for key, time in self.notices.items()
            if not expired.covers(Retention.PREDICTIONS, time)
        }

    def _open_call(self) -> Call | None:
        return self.call if self.call and not self.call.ended_by else None

    def _track(self, frame: ContextFrame) -> None:
        """What still holds is the last to be forgotten, or it would come to seem new."""
        if self.changes:
            holding = changes_in(frame)
            kept = (key for key in self.changes if key in holding or key not in self.signals)
            self.changes = sorted(kept, key=holding.__contains__)
        self.signals = signals_in(frame)

    def _share_less(self, event_id: str) -> None:
        """Whatever was written until now may draw on a source that has just become local-only."""
        for remark in (*self.suggested.values(), *self.rejected.values()):
            remark.shareable = False
        if call := self._open_call():
            call.end(event_id)
            self.changes = [key for key in self.changes if key not in call.request.changes]

    def _take_ending(self, ended: InferenceEnded, settings: Settings, now: datetime) -> None:
        for prediction_id in ended.rejections.keys() & self.rejected.keys():
            self.rejected[prediction_id].needs_embedding = False
        outcomes = {attempt.outcome for attempt in ended.attempts}
        if "ok" in outcomes:
            self.answered_by_hosted = ended.attempts[-1].hosted
            self._start_afresh()
        elif outcomes and outcomes <= LASTING_TROUBLE:
            tomorrow = settings.at(settings.day_of(now), days_later=1)
            only_budget = outcomes == {"over_budget"} and ended.budget_returns_at
            self.stopped_until = only_budget or tomorrow
        elif outcomes:
            self.failures += 1
            if self.failures >= FAILURES_THAT_STOP:
                self.stopped_until = now + PASSING_TROUBLE_STOPS_FOR

    def _start_afresh(self) -> None:
        self.failures, self.stopped_until = 0, None
        self.notices.pop(TROUBLE, None)


def _terms_of(settings: Settings) -> object:
    safety = settings.safety
    return (
        settings.prediction.model,
        safety.daily_budget_micro_usd,
        safety.monthly_budget_micro_usd,
        safety.per_prediction_cap_micro_usd,
    )


def _remark(prediction: Prediction, now: datetime, *, shareable: bool) -> Remark:
    return Remark(
        text=prediction.prediction,
        time=now,
        occurrence_key=prediction.occurrence_key,
        topic_key=prediction.topic_key,
        expires_at=prediction.expires_at,
        shareable=shareable,
    )


def _with(
    remarks: dict[str, Remark], key: str, new: Remark, kept_for: timedelta
) -> dict[str, Remark]:
    kept = [(known, old) for known, old in remarks.items() if new.time - old.time < kept_for]
    return dict([*kept, (key, new)][-MOST_REMARKS:])
