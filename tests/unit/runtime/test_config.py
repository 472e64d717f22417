import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_common.config import load_config
from crosspoll_common.errors import Problem
from crosspoll_common.secrets import Secrets
from crosspoll_events.settings import Settings
from crosspoll_events.settings_text import BadSetting, checked, describe, known_keys, resolve

YAML = """\
crosspoll:
  enabled: true
  prediction:
    model: "claude-haiku"    # a comment, with é
    min_confidence: 0.80
  safety:
    max_per_hour: 7
    per_prediction_cap_usd: 0.07
  delivery:
    quiet_hours:
      start: 22:30
      end: "7:00"
  retention:
  email: [Ana@example.com, ana@work.example.com]
  server:
    port: 9000
"""


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "crosspoll.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_config(path)

    return load


@pytest.mark.parametrize(
    "content",
    [
        YAML,
        YAML.replace("\n", "\r\n").encode("utf-8-sig"),
        YAML.encode("utf-16"),
        YAML.encode("cp1252"),
        YAML.replace("  ", "\xa0\xa0"),
        YAML.removeprefix("crosspoll:\n"),
    ],
    ids=["plain", "notepad", "utf-16", "cp1252", "pasted from a page", "no heading"],
)
def test_the_file_loads_however_it_was_saved(load, content):
    config = load(content)
    settings = resolve(config.defaults)
    assert config.port == 9000
    assert (settings.safety.max_per_hour, settings.prediction.min_confidence) == (7, 0.8)
    assert settings.safety.per_prediction_cap_micro_usd == 70_000
    assert (settings.delivery.quiet_hours.start, settings.delivery.quiet_hours.end) == (
        "22:30",
        "07:00",
    )
    assert settings.email == ("ana@example.com", "ana@work.example.com")


def test_the_environment_overrides_the_file(load, monkeypatch):
    monkeypatch.setenv("CROSSPOLL_SAFETY__MAX_PER_HOUR", "3")
    monkeypatch.setenv("CROSSPOLL_DELIVERY__QUIET_HOURS", "off")
    monkeypatch.setenv("CROSSPOLL_TIMEZONE", "Asia/Tokyo")
    monkeypatch.setenv("CROSSPOLL_PORT", "9001")
    config = load(YAML)
    settings = resolve(config.defaults)
    assert (config.port, settings.safety.max_per_hour, settings.timezone) == (9001, 3, "Asia/Tokyo")
    assert not settings.delivery.quiet_hours.enabled


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("safety:\n  max_per_huor: 3", "Did you mean safety.max_per_hour?"),
        ("safety:\n  max_per_hour: -1", "safety.max_per_hour cannot be '-1'"),
        ("safety:\n\tmax_per_hour: 3", "line 2"),
        ("safety:\n  max_per_hour: 3\nsafety:\n  max_per_day: 9", "safety is given twice"),
        ("timezone: Berlin", "Did you mean Europe/Berlin?"),
        ("server:\n  port: eighty", "server.port (CROSSPOLL_PORT)"),
        ("server:\n  prot: 80", "server.prot"),
        ("a: &a [x]\nb: [*a, *a]", "alias"),
        ("just words", "key: value"),
        ("[" * 5_000, "YAML"),
        ("#" * 1_000_001, "over 1 MB"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_in_the_file_is_named(load, content, message):
    with pytest.raises(Problem) as raised:
        load(content)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("off", (False, "23:00", "08:00")),
        ("22:00-07:00", (True, "22:00", "07:00")),
        ("10pm to 6:30am", (True, "22:00", "06:30")),
        ("12am - 12pm", (True, "00:00", "12:00")),
        ("21-24", (True, "21:00", "00:00")),
    ],
)
def test_quiet_hours_can_be_typed_in_one(typed, expected):
    hours = resolve(checked({"delivery.quiet_hours": typed})).delivery.quiet_hours
    assert (hours.enabled, hours.start, hours.end) == expected


def test_what_is_shown_can_be_typed_back():
    shown = describe(Settings(email=("ana@example.com",)))
    assert describe(resolve(checked({key: str(value) for key, value in shown.items()}))) == shown


@given(
    st.sampled_from([*known_keys(), "delivery.quiet_hours"]) | st.text(),
    st.text() | st.floats().map(str) | st.integers().map(str) | st.just("sNaN"),
)
def test_any_text_is_either_a_setting_or_a_clear_refusal(key, text):
    try:
        settings = resolve(checked({key: text}))
    except BadSetting:
        return
    assert Settings.model_validate_json(settings.model_dump_json()) == settings


def test_a_secret_opens_only_under_its_key_and_for_its_user():
    sealed = Secrets("key").seal("https://example.com/private", "ana")
    assert "private" not in sealed
    assert Secrets("key").open(sealed, "ana") == "https://example.com/private"
    for key, user in [("other key", "ana"), ("key", "ben")]:
        with pytest.raises(Problem, match="another key"):
            Secrets(key).open(sealed, user)
