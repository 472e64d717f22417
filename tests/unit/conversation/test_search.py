"""The messages that a question, or a meeting's people, bring up."""

from hypothesis import given
from hypothesis import strategies as st

from crosspoll_collector.conversation.search import Heard, search
from crosspoll_events.evidence import EvidenceWanted
from crosspoll_events.observations import Message
from tests.unit.collector.samples import at


def heard(text, clock="09:00", author="", role="other", local_only=False):
    message = Message(id=text, time=at(clock), channel="work", role=role, author=author, text=text)
    return Heard(message, local_only)


def found(messages, query="", **more):
    return search(messages, EvidenceWanted(user="owner", query=query, **more)).evidence


def texts(*arguments, **more):
    return [each.text for each in found(*arguments, **more)]


def test_a_message_comes_word_for_word_with_who_where_and_when():
    [evidence] = found([heard("The  Budgets are cut.", author="Ana", local_only=True)], "budget")

    assert (evidence.kind, evidence.title) == ("conversation", "Ana, in work")
    assert (evidence.text, evidence.published_at) == ("The  Budgets are cut.", at("09:00"))
    assert (evidence.local_only, evidence.pinned) == (True, False)


def test_more_and_rarer_words_come_first_and_filler_matches_nothing():
    talk = ["What is the time?", "The lease is signed.", "Budget again.", "Budget for the lease."]

    assert texts([*map(heard, talk), heard("Budget!", "10:00")], "What is the lease budget?") == [
        "Budget for the lease.",
        "The lease is signed.",
        "Budget!",
        "Budget again.",
    ]


def test_a_person_is_found_as_author_or_by_name_but_a_namesake_is_not():
    talk = [
        heard("By address.", "09:00", author="S <sarah@example.com>"),
        heard("By name.", "10:00", author="Sarah Chen"),
        heard("Sarah wants figures.", "11:00", role="user"),
        heard("A namesake.", author="Sarah Okafor"),
        heard("Today you see Sarah.", role="assistant"),
    ]
    evidence = found(talk, about=("series:1", "person:sarah@example.com", "person:sarah chen"))

    assert [each.text for each in evidence] == ["Sarah wants figures.", "By name.", "By address."]
    assert all(each.pinned for each in evidence)


def test_nothing_is_from_after_the_date_or_an_echo_of_our_own():
    talk = [heard("Budget one"), heard("Budget two", "11:00"), heard("[crosspoll] Budget")]

    assert texts(talk, "budget", as_of=at("10:00")) == ["Budget one"]


def test_words_are_found_in_a_script_without_spaces():
    assert texts([heard("来週の予算を確認"), heard("昼ご飯")], "予算") == ["来週の予算を確認"]


@given(st.lists(st.text(max_size=30), max_size=5), st.text(max_size=30), st.integers(-1, 3))
def test_whatever_is_asked_only_what_was_said_comes_back(said, query, limit):
    result = texts(list(map(heard, said)), query, about=(f"person:{query}",), limit=limit)

    assert set(result) <= set(said)
    assert len(result) <= max(limit, 0)
