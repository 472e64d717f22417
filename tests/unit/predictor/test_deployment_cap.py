from datetime import timedelta

from structlog.testing import capture_logs

from crosspoll_events.envelope import new_input
from crosspoll_events.spending import BudgetNearlySpent
from crosspoll_events.subjects import SYSTEM_USER
from crosspoll_predictor.rules import decide
from crosspoll_predictor.state import PredictorState
from crosspoll_predictor.wiring import warn_the_operator
from tests.unit.collector.samples import at


def test_the_alert_on_the_deployments_cap_is_logged_and_is_nobodys_card():
    now, spent = at("09:00"), {"spent_micro_usd": 81_000_000, "budget_micro_usd": 100_000_000}
    alert = BudgetNearlySpent(purpose="", limit="month", until=now + timedelta(days=1), **spent)
    event = new_input(alert, user=SYSTEM_USER, time=now, source="safety")

    with capture_logs() as logs:
        warn_the_operator(event)

    assert [line["spent"] for line in logs] == ["$81.00"]
    assert list(decide({}, PredictorState(), event, now)) == []
