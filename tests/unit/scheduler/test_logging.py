from structlog.testing import capture_logs

from crosspoll_events.envelope import new_input
from crosspoll_events.learning import LearningEnded
from crosspoll_learning_scheduler.metrics import observe
from tests.unit.collector.samples import at


def test_a_run_is_logged_without_what_it_had_to_say():
    ended = LearningEnded(run_id="r", task="ingestion", problem="diary.example is down.")

    with capture_logs() as logs:
        observe(new_input(ended, user="ada", time=at("09:00"), source="learning_scheduler"))

    assert [(line["user"], line["task"], line["outcome"]) for line in logs] == [
        ("ada", "ingestion", "failed")
    ]
    assert "diary" not in str(logs)
