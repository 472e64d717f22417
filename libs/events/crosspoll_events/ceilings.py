"""The operator's bounds on what users may choose. Each goes by the key of its setting."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Self

from crosspoll_events.settings import Settings
from crosspoll_events.settings_text import BadSetting, describe, resolve

AT_MOST = (
    "collection.conversation_lookback",
    "learning.max_cpu_percent",
    "learning.store_mb",
    "prediction.max_predictions_per_run",
    "research.simulation_rounds",
    "retention.context_frames_days",
    "retention.feedback_days",
    "retention.patterns_max_age_days",
    "retention.predictions_days",
    "safety.burst_limit",
    "safety.daily_budget_usd",
    "safety.learning_budget_usd",
    "safety.max_per_day",
    "safety.max_per_hour",
    "safety.monthly_budget_usd",
    "safety.per_prediction_cap_usd",
    "safety.per_question_cap_usd",
    "safety.questions_budget_usd",
)
AT_LEAST = (
    "collection.calendar_sync_interval_sec",
    "collection.location_interval_sec",
    "collection.weather_interval_sec",
    "learning.ingestion_hours",
    "learning.min_battery_percent",
    "learning.prompts_hours",
    "prediction.auto_execute_confidence",
    "prediction.min_confidence",
    "prediction.model_interval_min",
    "prediction.prominent_confidence",
    "safety.burst_window_sec",
    "safety.min_interval_sec",
    "safety.rejection_cooldown_hours",
)
AMONG = ("actions.allow", "prediction.model", "research.model", "research.outside")
BOUNDED = (*AT_MOST, *AT_LEAST, *AMONG)


@dataclass(frozen=True)
class Ceilings:
    at_most: dict[str, float]
    at_least: dict[str, float]
    among: dict[str, tuple[str, ...]]
    """Names, in which `*` stands for anything."""

    @classmethod
    def parse(cls, texts: Mapping[str, str]) -> Self:
        if unbounded := texts.keys() - BOUNDED:
            raise BadSetting(f"{min(unbounded)} can have no ceiling. docs/people.md lists them.")
        if "prediction.model" in texts:  # Or a question would be a way around it.
            texts = {"research.model": texts["prediction.model"], **texts}
        numbers = describe(resolve({key: text for key, text in texts.items() if key not in AMONG}))
        return cls(
            at_most={key: numbers[key] for key in AT_MOST if key in texts},
            at_least={key: numbers[key] for key in AT_LEAST if key in texts},
            among={key: _patterns(texts[key]) for key in AMONG if key in texts},
        )

    def clamp(self, settings: Settings) -> Settings:
        nearest = self._nearest_allowed(settings)
        return resolve(nearest, base=settings) if nearest else settings

    def check(self, chosen: Mapping[str, str]) -> None:
        """Refuses the first choice that `clamp` would change."""
        for key in self._nearest_allowed(resolve(chosen)):
            if key in chosen:
                raise BadSetting(
                    f"{key} cannot be {chosen[key]}: on this server it is {self._bound(key)}. "
                    f"An operator can change ceilings.{key}."
                )

    def _nearest_allowed(self, settings: Settings) -> dict[str, str]:
        """For each setting that is past its bound."""
        if not (self.at_most or self.at_least or self.among):
            return {}
        values = describe(settings)
        nearest = {key: str(most) for key, most in self.at_most.items() if values[key] > most}
        nearest |= {key: str(least) for key, least in self.at_least.items() if values[key] < least}
        for key, patterns in self.among.items():
            if (allowed := _matching(values[key], patterns)) != values[key]:
                nearest[key] = ",".join(allowed)
        return nearest

    def _bound(self, key: str) -> str:
        if key in self.among:
            return f"limited to {', '.join(self.among[key])}" if self.among[key] else "off"
        if key in self.at_most:
            return f"at most {self.at_most[key]:g}"
        return f"at least {self.at_least[key]:g}"


def _patterns(text: str) -> tuple[str, ...]:
    is_off = text.strip().lower() in ("off", "none")
    return () if is_off else tuple(re.findall(r"[^\s,\[\]\"']+", text))


def _matching(names: Iterable[str], patterns: tuple[str, ...]) -> list[str]:
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)]
