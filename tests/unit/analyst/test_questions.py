"""How a question is read: its route, its date, and what is searched for."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_analyst.dating import known_by, stated_date
from crosspoll_analyst.queries import LONGEST_QUERY, focus_of, for_outside, point_of, public_query
from crosspoll_analyst.switchboard import route
from crosspoll_events.cases import CaseOpened, Exchange, Inquiry
from crosspoll_events.evidence import Evidence
from crosspoll_events.packs import Domain
from crosspoll_events.settings import Settings
from tests.unit.analyst.casework import NOW, analyst, asked

GENERAL, FINANCE = Domain(), Domain(pack="finance", by="entity", signs=("AAPL",), always_deep=True)


def route_of(question, domain=GENERAL, **more):
    return route(CaseOpened(case_id="c", inquiry=Inquiry(question=question, **more)), domain)


@pytest.mark.parametrize(
    ("words", "complexity", "mode"),
    [
        (5, "simple", "solo"),
        (6, "medium", "standard"),
        (25, "medium", "standard"),
        (26, "complex", "deep"),
    ],
)
def test_the_mode_follows_the_word_count_by_default(words, complexity, mode):
    found = route_of("word " * words)
    assert (found.complexity, found.execution_mode) == (complexity, mode)


def test_finance_and_risky_claims_go_deep_however_short():
    assert route_of("AAPL?", FINANCE).execution_mode == "deep"
    risky = route_of("Ibuprofen dosage?")
    assert (risky.complexity, risky.execution_mode) == ("simple", "deep")
    assert risky.reasons == ("“dosage” marks a risky claim",)


def test_the_person_can_overrule_it():
    assert route_of("AAPL?", FINANCE, mode="solo").execution_mode == "solo"


def test_a_what_if_belongs_to_the_simulation_family():
    assert route_of("What if the port closes?").task_family == "simulation"
    assert route_of("When did the port close?").task_family == "normal"


@pytest.mark.parametrize(
    "written",
    ["as of 2 January", "As of January 2nd, 2026", "as at the 2nd of Jan.", "as of 2026-01-02"],
)
def test_a_date_in_the_question_means_the_end_of_that_day_for_the_person(written):
    person = analyst(timezone="America/New_York")
    inquiry = person.when(asked(f"Who led Acme {written}?")).then(CaseOpened).inquiry
    assert inquiry.as_of == datetime(2026, 1, 3, 4, 59, 59, tzinfo=UTC)
    assert focus_of(inquiry) == "Who led Acme?"


@pytest.mark.parametrize("written", ["as of 2010", "as of May 2010", "as of 30 February", "2 May"])
def test_other_dates_set_no_limit(written):
    assert stated_date(f"How many lived there {written}?", Settings(), NOW) is None


def test_a_day_without_a_year_is_the_last_such_day():
    assert stated_date("as of 1 December", Settings(), NOW).date().isoformat() == "2025-12-01"


def test_a_dated_question_uses_nothing_later_and_nothing_undated():
    january, march, undated = (
        Evidence(kind="news", title=str(day), text="…", published_at=day)
        for day in (datetime(2026, 1, 1, tzinfo=UTC), datetime(2026, 3, 1, tzinfo=UTC), None)
    )
    assert known_by(datetime(2026, 1, 2, tzinfo=UTC), [january, march, undated]) == ([january], 1)
    assert known_by(None, [march, undated]) == ([march, undated], 0)


def follow_up(question, **more):
    first = Exchange(question="Who founded Acme Robotics?", summary="Zed Quill did.", **more)
    return Inquiry(question=question, earlier=(first,))


def test_a_follow_up_borrows_its_subject_unless_it_has_one():
    assert public_query(follow_up("Where is it based?")) == "Where is it based? (Acme Robotics)"
    assert focus_of(follow_up("Who founded Globex?")) == "Who founded Globex?"


def test_a_private_subject_is_borrowed_only_for_the_persons_own_sources():
    inquiry = follow_up("Where is it based?", private=True)
    assert ("Acme" in focus_of(inquiry), "Acme" in public_query(inquiry)) == (True, False)


@pytest.mark.parametrize(
    "identifier",
    [
        "ana@example.com",
        "+44 20 7946 0000",
        "(555) 010-0199",
        "4000 0000 0000 0002",
        "DE00 0000 0000 0000 0000 00",
    ],
)
def test_an_address_or_a_number_of_someones_does_not_leave(identifier):
    assert for_outside(f"Is {identifier} a scam") == "Is a scam"


def test_dates_and_sums_do():
    question = "Revenue of 1,250,000,000 in 2019-2023, filed 2024-03-01 under ISO 27001"
    assert for_outside(question) == question


@given(st.text(max_size=600))
def test_any_text_has_a_route_and_a_query_that_fits(text):
    stated_date(f"as of {text}", Settings(), NOW)
    assert route_of(text).reasons
    assert len(for_outside(text)) <= LONGEST_QUERY


@pytest.mark.parametrize(
    ("follow_up", "point"),
    [
        ("And what is the rent?", "And what is the rent?"),
        ("What does he charge?", "What does he charge? (Harbour Street)"),
        ("Why?", "Why? (Harbour Street)"),
    ],
)
def test_a_follow_up_is_answered_by_its_own_words_if_they_say_enough(follow_up, point):
    earlier = Exchange(question="When does the lease on Harbour Street end?", summary="In May.")
    assert point_of(Inquiry(question=follow_up, earlier=(earlier,))) == point
