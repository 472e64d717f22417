from dataclasses import replace

import pytest

from crosspoll_common.config import load_config
from crosspoll_common.errors import Problem
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.ceilings import BOUNDED, Ceilings
from crosspoll_events.settings_text import BadSetting, known_keys
from crosspoll_gateway import accounts
from tests.support.servers import logged

CEILINGS = {
    "safety.max_per_day": "20",
    "safety.daily_budget_usd": "0.29",
    "prediction.min_confidence": "0.8",
    "prediction.model": "claude-haiku, ollama:*",
    "actions.allow": "off",
}


def under(resources, ceilings):
    return replace(resources, config=resources.config.model_copy(update={"ceilings": ceilings}))


def test_every_ceiling_is_that_of_a_setting():
    assert set(BOUNDED) <= set(known_keys())


def test_a_variable_overrides_the_files_ceiling(tmp_path, monkeypatch):
    file = tmp_path / "crosspoll.yaml"
    file.write_text("ceilings:\n  safety: {max_per_day: 20, max_per_hour: 5}\n  actions.allow: []")
    monkeypatch.setenv("CROSSPOLL_CEILINGS__SAFETY__MAX_PER_DAY", "7")
    config = load_config(file)
    assert config.defaults == {}
    assert Ceilings.parse(config.ceilings) == Ceilings(
        {"safety.max_per_day": 7, "safety.max_per_hour": 5}, {}, {"actions.allow": ()}
    )


@pytest.mark.parametrize("line", ["timezone: UTC", "safety.max_per_day: many"])
def test_a_ceiling_that_means_nothing_is_refused(tmp_path, line):
    (tmp_path / "crosspoll.yaml").write_text(f"ceilings:\n  {line}")
    with pytest.raises(Problem, match=line.partition(":")[0]):
        load_config(tmp_path / "crosspoll.yaml")


@pytest.mark.parametrize(
    ("key", "allowed", "refused", "bound"),
    [
        ("safety.max_per_day", "20", "21", "at most 20"),
        ("safety.daily_budget_usd", "$0.29", "0.30", "at most 0.29"),
        ("prediction.min_confidence", "0.8", "0.79", "at least 0.8"),
        ("prediction.model", "ollama:llama3.2", "claude-haiku,gpt-4", "limited to claude-haiku"),
        ("actions.allow", "off", "set_timer", "is off"),
    ],
)
def test_a_choice_past_a_ceiling_is_refused_by_name(key, allowed, refused, bound):
    ceilings = Ceilings.parse(CEILINGS)
    ceilings.check({key: allowed})
    with pytest.raises(BadSetting, match=f"{bound}.*ceilings.{key}"):
        ceilings.check({key: refused})


async def test_a_lower_ceiling_clamps_a_user_until_it_is_raised(resources):
    await accounts.add_user(resources, "ana", operator=False)
    chosen = {"safety.max_per_day": "40", "prediction.model": "gpt-4,ollama:llama3.2"}
    before = await accounts.change_settings(resources, "ana", chosen)
    for _ in ("a start", "another"):
        await accounts.follow_defaults(under(resources, CEILINGS))
    *_, choice, clamping = await logged(resources, SettingsChanged)
    settings = clamping.data.settings
    assert choice.data == before
    assert (settings.safety.max_per_day, settings.safety.daily_budget_micro_usd) == (20, 290_000)
    assert settings.prediction.min_confidence == 0.8
    assert settings.prediction.model == ("ollama:llama3.2",)

    await accounts.follow_defaults(resources)
    assert await accounts.settings_of(resources, "ana") == before
