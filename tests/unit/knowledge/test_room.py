from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given as for_all
from hypothesis import strategies as st

from crosspoll_common.testing import given
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.cases import EvidenceGathered
from crosspoll_events.envelope import Origin, new_input
from crosspoll_events.evidence import Evidence
from crosspoll_events.knowledge import (
    DocumentIndexed,
    DocumentOffered,
    DocumentsEvicted,
    DocumentsUsed,
    EditionDiscarded,
    EvictionsChosen,
    Summary,
)
from crosspoll_events.learning import LearningEnded, LearningStarted
from crosspoll_events.settings import LearningSettings, Settings
from crosspoll_knowledge import evicting
from crosspoll_knowledge.evicting import Weighed, chosen_from
from crosspoll_knowledge.room import Turn
from crosspoll_knowledge.rules import RULES

NOW = datetime(2026, 3, 17, tzinfo=UTC)
CLEANUP = LearningStarted(run_id="r", task="cleanup")
SUMMARY = Summary(title="A", text="B.", kind="web", page_digest="0")


def limit(size):
    return SettingsChanged(settings=Settings(learning=LearningSettings(store_mb=size / 1e6)))


def learned(footprint):
    facts = {"title": "A", "url": "", "digest": "0", "size": 1, "passages": 1, "origin": "learned"}
    return DocumentIndexed(edition="e", document_id="d", footprint=footprint, **facts)


def offered(edition, document, summary=None):
    return DocumentOffered(edition=edition, document_id=document, url="", summary=summary)


def result(store, **found):
    [job] = store.jobs
    return EvictionsChosen(turn_id=job.origin.id, **found)


def test_room_is_made_once_the_store_is_nearly_full_and_for_many_additions():
    store = given(RULES, limit(10_000), learned(9_000), now=NOW)
    assert not store.jobs
    assert store.when(learned(800)).jobs[0].request.down_to == 9_000

    chosen = result(store, unused=("a",), footprint=8_000)
    store.when(chosen).then(DocumentsEvicted(editions=("a",)))
    store.when(chosen).then_nothing()
    assert not store.when(learned(1_000)).jobs


def test_what_is_added_during_a_turn_is_counted():
    store = given(RULES, limit(10_000), learned(11_000), learned(2_000), now=NOW)
    assert store.when(result(store, unused=("a",), footprint=8_500)).jobs


def test_lowering_the_limit_starts_a_turn_and_raising_it_again_calls_that_off():
    store = given(RULES, learned(5_000), limit(2_000), now=NOW)
    chosen = result(store, unused=("a",))
    store.when(limit(9_000), chosen).then_nothing()
    assert not store.jobs


def test_a_cleanup_ends_after_its_last_turn_and_tells_of_all():
    store = given(RULES, CLEANUP, now=NOW)
    store.when(result(store, expired=("a", "b"), more=True)).then(DocumentsEvicted)
    store.when(result(store, expired=("c",), footprint=300_000_000)).then(DocumentsEvicted)
    store.when(result(store, unused=("d",), footprint=180_000_000))

    assert store.decisions[-1] == LearningEnded(
        run_id="r",
        task="cleanup",
        changes=(
            "Removed 3 summaries, long out of date.",
            "Removed 1 summary, least recently used.",
        ),
        note="What was gathered takes 180.00 of 200 MB.",
    )
    assert not store.jobs


def test_a_cleanup_that_fails_ends_and_the_limit_is_still_pursued():
    store = given(RULES, limit(1_000), learned(5_000), CLEANUP, now=NOW)
    assert store.when(result(store, problem="No.")).then(LearningEnded).problem == "No."
    assert [job.request.cleaning for job in store.jobs] == [False]


def test_a_cleanup_from_days_ago_is_passed_over():
    state, started = RULES.state(), new_input(CLEANUP, user="ann", time=NOW, source="test")
    RULES.evolve(state, started)
    [ended] = RULES.decide(state, started, NOW + timedelta(days=2))
    assert "passed over" in ended.note


def test_a_use_is_logged_apart_from_its_case():
    kept = [
        Evidence(kind=kind, title="", text="", document_id=name)
        for kind, name in (("web", "a"), ("web", "a"), ("web", ""), ("note", "mine"))
    ]
    store = given(RULES, EvidenceGathered(case_id="c", evidence=kept), now=NOW)
    assert not store.then(DocumentsUsed(document_ids=("a",))).part_of


def test_a_summary_neither_stops_the_persons_own_offer_nor_holds_it_up():
    store = given(RULES, *(offered(n, n, SUMMARY) for n in "123456789"), now=NOW)
    store.when(offered("own", "d"), offered("x", "d", SUMMARY)).then(EditionDiscarded(edition="x"))
    assert [job.key for job in store.jobs] == ["own", "1", "2"]


@for_all(st.lists(st.tuples(st.integers(1, 9), st.booleans())), st.integers(0, 40), st.booleans())
def test_turns_take_the_expired_and_then_no_more_than_they_must(documents, size, cleaning):
    held = [Weighed(str(number), *each) for number, each in enumerate(documents)]
    turn = Turn(origin=Origin(id="", correlation_id=""), counted=0, down_to=size, cleaning=cleaning)
    expected = [each for each in held if not (cleaning and each.expired)]
    while sum(each.footprint for each in expected) > size:
        del expected[0]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evicting, "MOST_A_TURN", 3)
        more = True
        while more:
            chosen = chosen_from(held, turn)
            gone, more = (*chosen.expired, *chosen.unused), chosen.more
            held = [each for each in held if each.edition not in gone]
            assert len(gone) <= 3
            assert chosen.footprint == sum(each.footprint for each in held)
    assert held == expected
