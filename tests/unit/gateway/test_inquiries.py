"""What is logged of a question, a follow-up and an edit."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from crosspoll_client import Question
from crosspoll_events.cases import Inquiry
from crosspoll_gateway.cases.inquiries import edit_of, inquiry_of
from tests.support.cases import answer, case

BERLIN = ZoneInfo("Europe/Berlin")


def asked(followed=None, question="And then?", **options):
    return inquiry_of(Question(question=question, **options), BERLIN, followed)


@pytest.mark.parametrize(
    ("typed", "last_instant"),
    [
        ("2026-03-28", "2026-03-28T22:59:59.999999Z"),
        ("2026-03-29", "2026-03-29T21:59:59.999999Z"),  # The clocks went forward that night.
        ("2026-03-28T00:00", "2026-03-27T23:00Z"),
        ("2026-03-28T09:30-05:00", "2026-03-28T14:30Z"),
    ],
)
def test_a_date_means_the_end_of_that_day_in_the_persons_zone(typed, last_instant):
    sent = Question(question="Why?", as_of=typed).model_dump_json()

    inquiry = inquiry_of(Question.model_validate_json(sent), BERLIN)

    assert inquiry.as_of == datetime.fromisoformat(last_instant)


@pytest.mark.parametrize("typed", ["yesterday", "0001-01-01", "9999-12-31", 5, "2026-02-30"])
def test_a_date_that_cannot_be_meant_is_refused_with_an_example(typed):
    with pytest.raises(ValidationError, match="like 2026-03-17"):
        Question(question="Why?", as_of=typed)


@given(
    st.sampled_from(["private", "local_only", "brief"]),
    st.integers(min_value=1, max_value=8),
)
def test_privacy_is_handed_down_through_any_number_of_follow_ups(kind, follow_ups):
    latest = case(
        inquiry=Inquiry(question="First?", private=kind == "private"),
        answer=answer(local_only=kind == "local_only"),
        card_id="card" if kind == "brief" else "",
    )
    for _ in range(follow_ups):
        latest = case(inquiry=asked(latest))

    inquiry = latest.inquiry
    assert len(inquiry.earlier) == min(follow_ups, 5)
    assert inquiry.private == (kind == "private")
    assert inquiry.earlier[-1].local_only == (kind != "brief")
    assert inquiry.earlier[-1].private == (kind != "local_only")


def test_a_follow_up_keeps_the_date_unless_it_has_its_own():
    dated = case(inquiry=Inquiry(question="First?", as_of=datetime(2024, 5, 1, tzinfo=UTC)))

    assert asked(dated).as_of == dated.inquiry.as_of
    assert asked(dated, as_of="2025-01-01").as_of.year == 2025


def test_a_follow_up_is_told_the_persons_own_version_and_no_old_citation_numbers():
    assert asked(case()).earlier[0].summary == "The lease ends in May."
    assert asked(case(edited="In June.")).earlier[0].summary == "In June."


def test_only_the_first_edit_of_a_cited_answer_teaches():
    first = edit_of(case(answer=answer(local_only=True)), "May. [1]")

    assert (first.original, first.text, first.local_only) == (
        "The lease ends in May.",
        "May.",
        True,
    )
    assert not edit_of(case(edited="May."), "In May.").original
    assert not edit_of(case(answer=answer(sources=(), method="none")), "May.").original
