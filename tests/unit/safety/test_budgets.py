from datetime import timedelta
from itertools import count

from hypothesis import given as for_any
from hypothesis import strategies as st

from crosspoll_events.spending import (
    PREDICTIONS,
    BudgetNearlySpent,
    SpendRefused,
    SpendRequested,
    SpendReserved,
    SpendSettled,
    dollars,
)
from tests.support.predictions import noon_plus, settings
from tests.unit.safety.rails import rails

BUDGETS = {
    "per_prediction_cap_micro_usd": 50,
    "daily_budget_micro_usd": 100,
    "monthly_budget_micro_usd": 250,
}
_numbers = count()


def asking(micro_usd, job=None, purpose=PREDICTIONS):
    name = str(next(_numbers))
    return SpendRequested(
        reservation_id=name, job_id=job or name, purpose=purpose, micro_usd=micro_usd
    )


def settling(request, micro_usd):
    return SpendSettled(
        reservation_id=request.reservation_id, purpose=request.purpose, micro_usd=micro_usd
    )


def spend(scenario, *amounts):
    for amount in amounts:
        scenario.when(request := asking(amount)).then(SpendReserved)
        scenario.when(settling(request, amount))
    return scenario


def test_the_cap_counts_every_attempt_at_one_prediction():
    scenario = rails(first := asking(30, "job"), safety=BUDGETS)
    assert scenario.when(asking(30, "job")).then(SpendRefused).limit == "call"

    scenario.when(settling(first, 0), asking(30, "job")).then(SpendReserved)


def test_an_open_reservation_counts_in_full_and_a_settled_one_at_its_cost():
    scenario = rails(first := asking(50), asking(50), safety=BUDGETS)
    refusal = scenario.when(asking(1)).then(SpendRefused)
    assert (refusal.limit, refusal.until) == ("day", noon_plus(hours=12))

    scenario.when(settling(first, 10), settling(first, 0))
    scenario.when(asking(41)).then(SpendRefused)
    scenario.when(asking(40)).then(SpendReserved)


def test_a_day_starts_afresh_until_the_month_is_spent():
    scenario = spend(rails(safety=BUDGETS), 50, 50).after(days=1)
    spend(spend(scenario, 50, 50).after(days=1), 50)

    refusal = scenario.when(asking(1)).then(SpendRefused)
    assert (refusal.limit, refusal.until) == ("month", noon_plus(days=29, hours=12))
    spend(scenario.after(days=28), 50)


def test_neither_a_new_zone_nor_an_earlier_clock_starts_a_new_day():
    scenario = spend(rails(safety=BUDGETS), 50, 50)
    scenario.when(settings(timezone="Pacific/Kiritimati", safety=BUDGETS))

    scenario.when(asking(1)).then(SpendRefused)
    scenario.after(days=-2).when(asking(1)).then(SpendRefused)


def test_a_refund_does_not_reach_into_the_next_day():
    scenario = rails(late := asking(50), now=noon_plus(hours=11, minutes=59), safety=BUDGETS)
    spend(scenario.after(minutes=2), 50, 50).when(settling(late, 0))

    scenario.when(asking(1)).then(SpendRefused)


def test_there_is_one_alert_at_four_fifths():
    scenario = spend(rails(safety=BUDGETS), 50, 29)
    scenario.then_nothing()

    assert spend(scenario, 1).then(BudgetNearlySpent).spent_micro_usd == 80
    spend(scenario, 10).then_nothing()


def test_a_purpose_without_a_budget_gets_nothing():
    rails(safety=BUDGETS).when(asking(1, purpose="mining")).then(SpendRefused)


def test_small_amounts_keep_their_places():
    assert list(map(dollars, (0, 1_500_000, 1_200))) == ["$0.00", "$1.50", "$0.0012"]


@for_any(
    st.lists(st.tuples(st.integers(1, 60), st.integers(0, 11), st.integers(0, 300)), max_size=40)
)
def test_whatever_is_settled_late_or_never_no_day_overspends(steps):
    scenario, unsettled, costs = rails(safety=BUDGETS), [], {}
    for amount, tenths, minutes in steps:
        scenario.now += timedelta(minutes=minutes)
        if isinstance(scenario.when(request := asking(amount)).decisions[0], SpendReserved):
            costs[request.reservation_id] = [scenario.now.date(), amount]
            unsettled.append(request)
        if unsettled and tenths <= 10:
            request = unsettled.pop(0)
            costs[request.reservation_id][1] = cost = request.micro_usd * tenths // 10
            scenario.when(settling(request, cost))
        assert sum(cost for day, cost in costs.values() if day == scenario.now.date()) <= 100
        assert sum(cost for _, cost in costs.values()) <= 250
