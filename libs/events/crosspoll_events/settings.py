"""A person's settings, with their defaults."""

from datetime import date, datetime, time, timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from crosspoll_events.autonomy import Level
from crosspoll_events.model import Model
from crosspoll_events.subjects import NAME_PATTERN

ClockTime = Annotated[str, Field(pattern=r"^([01]\d|2[0-3]):[0-5]\d$")]
Channel = Annotated[str, Field(pattern=NAME_PATTERN)]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, le=10_000)]
Seconds = Annotated[int, Field(ge=1, le=86_400)]
Minutes = Annotated[int, Field(ge=1, le=1_440)]
Hours = Annotated[int, Field(ge=1, le=8_760)]
Percent = Annotated[int, Field(ge=0, le=100)]
Days = Annotated[int, Field(ge=1, le=36_500)]
MicroUsd = Annotated[int, Field(ge=0, le=10**12)]
OutsideService = Literal["tavily", "searxng", "newsapi", "jina", "alphavantage", "sec", "mirofish"]

UTC_ZONE = ZoneInfo("UTC")


class CollectionSettings(Model):
    calendar_sync_interval_sec: Seconds = 300
    location_interval_sec: Seconds = 900
    conversation_lookback: Annotated[int, Field(ge=0, le=200)] = 10
    weather_interval_sec: Seconds = 1800


class ScoreWeights(Model):
    pattern_confidence: Share = 0.3
    model_confidence: Share = 0.3
    temporal_relevance: Share = 0.2
    historical_accuracy: Share = 0.1
    freshness_bonus: Share = 0.1


class PredictionSettings(Model):
    model: tuple[str, ...] = ()
    """A fallback chain. With none, nothing is sent to any model."""
    model_interval_min: Minutes = 10
    max_predictions_per_run: Annotated[int, Field(ge=1, le=10)] = 3
    min_confidence: Share = 0.70
    prominent_confidence: Share = 0.85
    auto_execute_confidence: Share = 0.95
    weights: ScoreWeights = ScoreWeights()


class ReminderSettings(Model):
    meeting_lead_min: Minutes = 15
    task_lead_min: Minutes = 60
    tasks_at: ClockTime = "09:00"
    morning_brief_at: ClockTime = "08:00"
    early_start_at: ClockTime = "20:00"
    reviews_at: ClockTime = "10:00"
    question_wait_min: Minutes = 120


class SafetySettings(Model):
    max_per_hour: Count = 10
    max_per_day: Count = 50
    min_interval_sec: Annotated[int, Field(ge=0, le=86_400)] = 120
    burst_limit: Count = 3
    burst_window_sec: Seconds = 300
    adaptive_throttle: bool = True
    daily_budget_micro_usd: MicroUsd = 1_000_000
    learning_budget_micro_usd: MicroUsd = 250_000
    """A day's, for distilling taste, summaries and prompt trials."""
    questions_budget_micro_usd: MicroUsd = 1_000_000
    """A day's, for cases and simulations."""
    monthly_budget_micro_usd: MicroUsd = 20_000_000
    budget_alert_percent: Annotated[int, Field(ge=1, le=100)] = 80
    per_prediction_cap_micro_usd: MicroUsd = 50_000
    per_question_cap_micro_usd: MicroUsd = 250_000
    """On all the model calls of one case, or of one simulation."""
    rejection_cooldown_hours: Annotated[int, Field(ge=0, le=720)] = 72
    similar_threshold: Share = 0.85


class QuietHours(Model):
    enabled: bool = True
    start: ClockTime = "23:00"
    end: ClockTime = "08:00"


class DeliverySettings(Model):
    default_channel: Channel = "acc"
    quiet_hours: QuietHours = QuietHours()
    urgent_override_quiet: bool = True
    snooze_min: Minutes = 10


class ActionSettings(Model):
    allow: tuple[str, ...] = ()
    """The only commands that can ever run unasked."""


class PreferenceSettings(Model):
    autonomy_cap: Level = "notify"
    """No kind of decision goes further, whatever it has earned or been granted."""
    restyle_cards: bool = True
    distill: bool = True
    """Whether corrections are shown to the person's model, if they have set one."""


class ResearchSettings(Model):
    model: tuple[str, ...] = ()
    """A fallback chain. With none, that of `prediction.model`."""
    use_model: bool = True
    outside: tuple[OutsideService, ...] = ()
    """The outside services that may be told of a question. With none, no question leaves."""
    share_private: bool = False
    """Whether they may also be told what a card's brief is about."""
    simulation_rounds: Annotated[int, Field(ge=1, le=40)] = 10
    simulate_scenarios: bool = False
    """Whether a question that asks what may happen starts a simulation unasked."""


class FinanceSettings(Model):
    large_move_percent: Annotated[float, Field(ge=0.01, le=100)] = 5
    """A day's change in a watched price that is worth a card."""


class LearningSettings(Model):
    enabled: bool = True
    """Whether tasks run unasked."""
    steer: bool = True
    """Whether trust, experience, skills and prompt versions have any say in an answer."""
    ingestion_hours: Hours = 6
    cleanup_hours: Hours = 24
    patterns_hours: Hours = 24
    skills_hours: Hours = 168
    prompts_hours: Hours = 168
    max_cpu_percent: Percent = 50
    min_battery_percent: Percent = 30
    idle_min: Annotated[int, Field(ge=0, le=1_440)] = 5
    from_cases: bool = True
    from_watchlist: bool = True
    """These two say where topics come from, besides the person's chosen interests."""
    store_mb: Annotated[float, Field(ge=0.001, le=100_000)] = 200
    """For what was gathered. The person's own documents do not count."""
    half_life_days: Days = 30
    finance_half_life_days: Days = 7
    stale_below: Annotated[float, Field(ge=0.01, le=0.99)] = 0.3
    promote_prompts: bool = True
    """Whether a prompt that wins its trial is put to use without being asked for."""


class FeedbackSettings(Model):
    dpo_export_threshold: Count = 50
    dpo_export_interval_hours: Count = 24
    calibration_recalc_interval: Count = 100
    learning: bool = True
    """Whether answers change the confidence and the timing of suggestions."""
    twin_train_interval_days: Count = 0
    """With 0, the twin is trained only when asked."""


class RetentionSettings(Model):
    context_frames_days: Days = 30
    predictions_days: Days = 90
    feedback_days: Days = 365
    patterns_max_age_days: Days = 180


class Settings(Model):
    enabled: bool = True
    timezone: str = "UTC"
    email: tuple[str, ...] = ()
    """The person's own addresses, which say which guest of a meeting they are."""
    collection: CollectionSettings = CollectionSettings()
    prediction: PredictionSettings = PredictionSettings()
    rules: dict[str, bool] = Field(default_factory=dict)
    """A rule that is not named here is on."""
    reminders: ReminderSettings = ReminderSettings()
    safety: SafetySettings = SafetySettings()
    delivery: DeliverySettings = DeliverySettings()
    actions: ActionSettings = ActionSettings()
    preferences: PreferenceSettings = PreferenceSettings()
    research: ResearchSettings = ResearchSettings()
    finance: FinanceSettings = FinanceSettings()
    learning: LearningSettings = LearningSettings()
    feedback: FeedbackSettings = FeedbackSettings()
    retention: RetentionSettings = RetentionSettings()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def research_chain(self) -> tuple[str, ...]:
        """A twin is trained for cards alone."""
        chain = (self.research.model or self.prediction.model) if self.research.use_model else ()
        return tuple(name for name in chain if not name.startswith("twin:"))

    def day_of(self, instant: datetime) -> date:
        return instant.astimezone(self.zone).date()

    def at(self, day: date, clock: str = "00:00", *, days_later: int = 0) -> datetime:
        """When the person's clock first shows `clock` on a day.

        The result is in UTC, because Python adds and compares zoned times by the wall clock.
        """
        local = datetime.combine(day + timedelta(days_later), time.fromisoformat(clock), self.zone)
        return local.astimezone(UTC_ZONE)


DEFAULT_SETTINGS = Settings()
