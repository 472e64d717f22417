from datetime import UTC, datetime

from crosspoll_common.testing import given
from crosspoll_events.cases import EvidenceGathered
from crosspoll_events.ingestion import IngestionFinished, InterestAdded, InterestRemoved
from crosspoll_events.learning import LearningEnded
from crosspoll_events.markets import TickerWatched
from crosspoll_events.scheduling import LearningRequested
from crosspoll_learning_scheduler.ingestion import has_work
from crosspoll_learning_scheduler.rules import RULES
from tests.support.predictions import settings

NOW = datetime(2026, 3, 17, 9, tzinfo=UTC)
SEARCHING = settings(research={"outside": ["tavily"]})


def is_worth_a_run(*events):
    state = given(RULES, *events, now=NOW).state
    return has_work(state.ingestion, state.settings)


def test_a_topic_is_work_only_with_a_search_and_a_feed_always_is():
    asked = EvidenceGathered(case_id="a", queries=("tides",))
    topic, feed = (InterestAdded(interest_id="a", kind=k, label="a") for k in ("topic", "feed"))
    for source in (topic, asked, TickerWatched(ticker="AAPL")):
        assert is_worth_a_run(SEARCHING, source)
        assert not is_worth_a_run(source)
    assert is_worth_a_run(feed)
    assert not is_worth_a_run(SEARCHING, feed, InterestRemoved(interest_id="a"))


def test_a_run_ends_once_and_only_by_its_own_result():
    scheduler = given(RULES, LearningRequested(tasks=("ingestion",)), now=NOW)
    [job] = scheduler.jobs

    def endings(run_id):
        scheduler.when(IngestionFinished(run_id=run_id, note="Done."))
        return [each.note for each in scheduler.decisions if isinstance(each, LearningEnded)]

    run_id = job.request.run.id
    assert [endings("earlier"), endings(run_id), endings(run_id)] == [[], ["Done."], []]
    assert not scheduler.jobs
