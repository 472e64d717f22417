"""What fuzzing turned up. Those that were slow are now large enough to hang if they come back."""

import io
import json

import pytest

from crosspoll_analyst.dating import stated_date, without_date
from crosspoll_analyst.grounding.figures import missing_figures
from crosspoll_cli.json_lines import MOST_LINE_BYTES, batches
from crosspoll_collector.connectors.openclaw_node import MOST_OBJECTS, fix_in
from crosspoll_common.errors import Problem
from crosspoll_domain_pack.finance.listing import LONGEST_CELL, parse_companies
from crosspoll_events import settings_text
from crosspoll_events.actions import ActionRequested
from crosspoll_events.envelope import UnreadableEvent, decode, encode, new_input
from crosspoll_events.settings import DEFAULT_SETTINGS
from crosspoll_events.style import as_letter
from crosspoll_llm.settings import ProviderSettings
from crosspoll_outside.extraction import page_from_html, snippet_text
from tests.fuzz import files
from tests.fuzz.target import NOW
from tests.unit.history.test_timeline import DAY, geo, read, segment


def test_an_event_with_half_of_a_surrogate_pair_is_unreadable():
    with pytest.raises(UnreadableEvent):
        decode("user_erased", json.dumps(files.TOMBSTONE | {"user": "\ud800"}).encode())


def test_an_event_nested_as_deeply_as_can_be_written_is_read_back():
    arguments = json.loads('{"a":' * 240 + "1" + "}" * 240)
    data = ActionRequested(card_id="a", title="", command="b", arguments=arguments, run_by=NOW)
    event = new_input(data, user="ann", time=NOW, source="router")
    assert decode(event.type, encode(event)).data == data


def test_letters_that_match_only_when_case_is_ignored_still_name_a_date():
    assert stated_date("As of 2 \u017fep 2026?", DEFAULT_SETTINGS, NOW).month == 9
    assert missing_figures("On FR\u0130DAY or fr\u0131day.", "On Friday.") == []


def test_a_run_of_commas_in_a_question_is_passed_once():
    commas = "," * 500_000
    assert without_date(f"Who{commas} led, as of 2 January, ?") == f"Who{commas} led?"


def test_a_run_of_spaces_in_quiet_hours_is_passed_once():
    with pytest.raises(settings_text.BadSetting, match="write off, or a range"):
        settings_text.checked({"delivery.quiet_hours": "10" + " " * 500_000 + "pm"})


def test_a_run_of_dots_in_coordinates_is_passed_once():
    timeline = read([segment(*DAY[0][:2], geo(DAY[0][2])), segment(60, 90, "." * 500_000)])
    assert timeline.warnings[0].startswith("Skipped 1 of 2")


def test_a_position_is_looked_for_in_the_first_objects_only():
    position = '{"lat": 52.5, "lon": 13.4}'
    assert fix_in('{"a": ' * (MOST_OBJECTS - 1) + position, NOW)
    assert not fix_in('{"a": ' * MOST_OBJECTS + position, NOW)


def test_the_name_of_a_company_is_cut_short():
    [company] = parse_companies(b"ticker,name\nACME,Acme" + b"&" * 10_000)
    assert len(company.name) == LONGEST_CELL


def test_the_text_between_hidden_elements_stays_in_order():
    hidden = "<i hidden>no<b hidden>no</b>no</i>"
    assert snippet_text(f"a{hidden}b{hidden}c<b>d</b>{hidden}e{hidden}") == "abcde"


def test_a_page_with_a_row_of_thousands_of_cells_is_taken_whole():
    html = f"<nav>Menu</nav><p>Rates rose.</p><table><tr>{'<td>5%' * 49_000}</table>"
    assert page_from_html(html.encode(), "https://example.com").text.startswith("Menu")


def test_an_element_with_thousands_of_attributes_is_refused():
    attributes = " ".join(f"a{number}" for number in range(5_000))
    with pytest.raises(Problem, match="256 attributes"):
        page_from_html(f"<p {attributes}>Text</p>".encode(), "https://example.com")


@pytest.mark.parametrize(
    ("pattern", "complaint"),
    [
        ("(?:(?:(?:ab){99}){99}){99}", "repeats come to over"),
        ("(?:" * 20 + "ab" + ")+" * 20, "repeats come to over"),
        ("(?V0)(?V1)", "flags"),
        ("(" * 2_000 + ")" * 2_000, "nested too deeply"),
    ],
    ids=["counted", "doubled", "flags", "nested"],
)
def test_a_pattern_that_cannot_be_compiled_is_named_by_its_line(pattern, complaint):
    with pytest.raises(Problem, match=f"line 4: pattern: .*{complaint}"):
        files.pack.read(f"name: a\nflags:\n- reason: b\n  pattern: '{pattern}'".encode())


def test_a_key_of_the_configuration_must_be_a_word():
    with pytest.raises(Problem, match="line 1: a key must be a word"):
        files.configuration.read(b"[a]: b")


def test_an_entry_of_a_timeline_that_is_too_long_is_not_called_damaged():
    with pytest.raises(Problem, match="Line 2: an entry is over 4 MB"):
        read([{"name": "a" * 9 * 2**20}])


def test_a_json_line_just_over_the_limit_is_refused():
    with pytest.raises(Problem, match="over 2 MB"):
        list(batches(io.BytesIO(b"{}".ljust(MOST_LINE_BYTES + 1) + b"\n")))


def test_a_run_of_digits_in_a_price_is_passed_once():
    with pytest.raises(ValueError, match="write PROVIDER:ID=IN/OUT"):
        ProviderSettings(crosspoll_model_prices="ollama:a=" + "1" * 500_000)


def test_a_sign_off_is_not_followed_by_more_than_a_name():
    assert as_letter("Done.\nThanks,\nAna Maria Lee").sign_off == "Thanks"
    assert not as_letter("Done.\nThanks,\n" + "a" * 80 + "?").sign_off
