import math
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from crosspoll_events.interests import Followed, followed, gist
from crosspoll_events.knowledge import Holding
from crosspoll_events.settings import LearningSettings
from crosspoll_learning_scheduler.ingestion.turns import refreshes_due, searches_spared, topics_due

NOW = datetime(2026, 3, 17, 9, tzinfo=UTC)


def row(label, origin="cases", days=0):
    since = NOW - timedelta(days)
    return {"id": gist(label), "kind": "topic", "origin": origin, "label": label, "since": since}


def weights(*rows, **chosen):
    found = followed(rows, LearningSettings(**chosen), NOW, lambda words: words)
    return {each.label: each.weight for each in found}


def test_a_question_weighs_more_for_being_repeated_and_fades_until_it_is_dropped():
    assert weights(
        row("When does the Arno bridge reopen?"),
        row("Arno bridge: will it reopen soon?", days=14),
        row("Who runs the ferry?", days=14),
        row("Is the tunnel open?", days=29),
    ) == {"When does the Arno bridge reopen?": 0.75, "Who runs the ferry?": 0.25}


def test_a_removed_topic_stays_away_in_other_words_until_it_is_chosen():
    asked = [
        row("Arno bridges", "removed"),
        row("The Arno bridge?", days=1),
        row("Arno bridge toll"),
    ]
    assert weights(*asked) == {}
    assert weights(*asked, row("arno bridge", "chosen")) == {"arno bridge": 1}


def test_each_derived_kind_can_be_turned_off():
    rows = [row("tides", "chosen"), row("AAPL stock", "watchlist"), row("ferries")]
    assert list(weights(*rows, from_cases=False)) == ["tides", "AAPL stock"]
    assert list(weights(*rows, from_watchlist=False)) == ["tides", "ferries"]


def test_every_topic_gets_turns_and_a_heavy_one_gets_more():
    topics = [Followed(**row(f"topic {n}"), weight=1 if n < 6 else 0.25) for n in range(12)]
    last, turns = {}, Counter()
    for run in range(100):
        now = NOW + timedelta(hours=6 * run)
        for topic in topics_due(topics, last, now):
            last[topic.id] = now
            turns[topic.weight, topic.id] += 1
    heavy, light = ([n for (w, _), n in turns.items() if w == weight] for weight in (1, 0.25))
    assert len(light) == 6
    assert min(heavy) > 2 * max(light) > 10


@pytest.mark.parametrize("people", [1, 3, 40])
@pytest.mark.parametrize("hours", [1, 6, 24])
def test_runs_take_at_most_a_quarter_of_a_daily_allowance_but_never_nothing(people, hours):
    runs = [NOW + timedelta(hours=hours * run) for run in range(24 * 8 // hours)]
    spared = sum(searches_spared(100, people, hours, now) for now in runs)
    assert 0 < spared <= math.ceil(8 * 25 / people)


def test_pages_that_always_fail_neither_block_the_rest_nor_are_given_up():
    stale = [
        Holding(document_id=str(n), edition="", origin="learned", url="", title="")
        for n in range(65)
    ]
    missed, tries = {}, Counter()
    for run in range(14):
        now = NOW + timedelta(hours=6 * run)
        for page in refreshes_due(stale, missed, now):
            tries[page.document_id] += 1
            if int(page.document_id) < 60:
                missed[page.document_id] = now
            else:
                stale.remove(page)
    assert len(stale) == 60
    assert min(tries[page.document_id] for page in stale) == 2
