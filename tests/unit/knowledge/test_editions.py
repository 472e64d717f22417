from datetime import UTC, datetime

from crosspoll_common.testing import given
from crosspoll_events.knowledge import (
    DocumentIndexed,
    DocumentOffered,
    DocumentRefused,
    DocumentRemoved,
    EditionDiscarded,
    PassagesRead,
)
from crosspoll_knowledge.rules import RULES

NOW = datetime(2026, 3, 17, tzinfo=UTC)


def offered(edition, document="d"):
    return DocumentOffered(edition=edition, document_id=document, url="file:///a.md")


def indexed(edition, replaces=""):
    facts = {"title": "A", "url": "file:///a.md", "digest": "0", "size": 1, "passages": 1}
    return DocumentIndexed(edition=edition, document_id="d", replaces=replaces, **facts)


def refused(edition):
    return DocumentRefused(edition=edition, document_id="d", problem="It is empty.")


def test_an_edition_goes_only_once_the_next_can_be_found():
    store = given(RULES, offered("1"), indexed("1"), now=NOW)
    store.when(offered("2")).then_nothing()
    store.when(refused("2")).then(EditionDiscarded(edition="2"))
    store.when(offered("3"), indexed("3", replaces="1")).then(EditionDiscarded(edition="1"))
    assert not store.jobs


def test_a_newer_offer_stops_the_older_and_what_that_still_logs_is_discarded():
    store = given(RULES, offered("1"), offered("x", document="another"), now=NOW)
    store.when(offered("2")).then(EditionDiscarded(edition="1"))
    assert [job.key for job in store.jobs] == ["x", "2"]
    late = PassagesRead(edition="1", title="A", first=0, passages=())
    store.when(late).then(EditionDiscarded(edition="1"))
    store.when(indexed("1", replaces="0")).then(EditionDiscarded(edition="1"))


def test_a_second_result_neither_discards_a_document_nor_brings_one_back():
    store = given(RULES, offered("1"), indexed("1"), now=NOW)
    store.when(refused("1")).then_nothing()
    store.when(DocumentRemoved(document_id="d", edition="1"), indexed("1"))
    store.then(EditionDiscarded(edition="1"))


def test_the_state_does_not_grow_with_the_store():
    store = given(RULES, offered("1"), indexed("1"), now=NOW)
    size = len(store.state.dump())
    for edition in "23456789":
        store.when(offered(edition, document=edition), indexed(edition))
    assert len(store.state.dump()) == size
