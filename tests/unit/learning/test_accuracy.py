from datetime import UTC, date, datetime

from crosspoll_events.settings import Settings
from crosspoll_gateway.accuracy import buckets, by_topic, by_week
from tests.support.predictions import NOON
from tests.support.tastes import Person


def row(evidence, confidence=0.8, **more):
    usual = {"time": NOON, "topic_key": "a", "title": "A", "tests_confidence": True}
    return usual | {"evidence": evidence, "confidence": confidence} | more


def test_the_metric_is_the_gap_between_what_was_claimed_and_what_came_true():
    rows = [row("wanted", 0.8), row("unwanted", 0.85), row("ignored", 0.89), row("ignored", 0.89)]
    low, middle, high = buckets([*rows, row("wanted", 1, tests_confidence=False)])
    assert middle.model_dump() == {
        "bucket": "0.8-0.9",
        "predictedAcceptRate": 0.8467,
        "actualAcceptRate": 0.3333,
        "sampleSize": 4,
        "calibrationError": 0.5134,
    }
    assert (low.bucket, high.sample_size, high.calibration_error) == ("0.7-0.8", 0, None)


def test_a_bucket_holds_its_lower_edge():
    found = buckets([row("wanted", confidence) for confidence in (0.3, 0.6, 0.7, 0.9, 1)])
    assert {each.bucket: each.sample_size for each in found} == {
        "0.3-0.4": 1,
        "0.6-0.7": 1,
        "0.7-0.8": 1,
        "0.8-0.9": 0,
        "0.9-1.0": 2,
    }


def test_weeks_begin_on_the_persons_own_monday():
    sunday_night = row("wanted", time=datetime(2026, 5, 31, 23, tzinfo=UTC))
    [week] = by_week([sunday_night], Settings(timezone="Europe/Berlin"))
    assert week.week == date(2026, 6, 1)


def test_topics_are_ranked_by_their_outcomes_under_their_latest_title():
    rows = [row("wanted", topic_key="b"), row("wanted"), row("unwanted", title="Renamed")]
    assert [(t.title, t.accept_rate) for t in by_topic(rows)] == [("Renamed", 0.5), ("A", 1)]


def test_a_simulated_person_is_sent_fewer_unwanted_cards_with_learning_on():
    on, off = (Person(1000, 8, {"feedback.learning": arm}).live() for arm in ("on", "off"))
    assert on.count(range(8), wanted=False) < off.count(range(8), wanted=False)
