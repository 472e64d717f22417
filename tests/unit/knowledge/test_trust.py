from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given as for_any
from hypothesis import strategies as st

from crosspoll_common.sites import site_of
from crosspoll_common.testing import given
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.trust import SitesJudged, SiteVerdict, TrustForgotten, TrustMoved, TrustReset
from crosspoll_knowledge import trust
from crosspoll_knowledge.rules import RULES

NOW = datetime(2026, 3, 17, tzinfo=UTC)


def judged(upheld, claim, site="a.example"):
    return SitesJudged(case_id="c", verdicts=(SiteVerdict(site=site, upheld=upheld, claim=claim),))


def after(*outcomes):
    return given(RULES, *(judged(each, str(n)) for n, each in enumerate(outcomes)), now=NOW)


def record(scenario, site="a.example"):
    return scenario.state.trust.sites[site].trust


@pytest.mark.parametrize(
    ("outcomes", "category"),
    [
        ([False] * 2, "unknown"),
        ([False] * 3, "untrusted"),
        ([True] * 3, "trusted"),
        ([True, False, True], "mixed"),
        ([False] * 20 + [True] * 6, "trusted"),
    ],
)
def test_a_site_goes_by_its_latest_verdicts(outcomes, category):
    assert record(after(*outcomes)).category == category


@for_any(st.lists(st.booleans(), min_size=1, max_size=30), st.booleans())
def test_a_verdict_moves_the_score_its_own_way_and_no_further_than_0_or_1(past, upheld):
    before, now = record(after(*past)).score, record(after(*past, upheld)).score
    assert before <= now <= 1 if upheld else 0 <= now <= before


def test_one_claim_counts_once_until_its_verdict_changes():
    scenario = given(RULES, judged(False, "x"), now=NOW)
    scenario.when(judged(False, "x")).then_nothing()
    scenario.when(judged(True, "x")).then(TrustMoved)


def test_a_reset_starts_one_site_afresh_or_all():
    scenario = given(RULES, *(judged(False, "x", site) for site in "abc"), now=NOW)
    scenario.when(TrustReset(site="b")).then(TrustForgotten(site="b"))
    scenario.when(TrustReset()).then(TrustForgotten(site="a"), TrustForgotten(site="c"))
    assert record(scenario.when(judged(False, "x", "a")), "a").verifications == 1


def test_a_crowd_of_new_sites_does_not_wipe_a_bad_record(monkeypatch):
    monkeypatch.setattr(trust, "MOST_SITES", 3)
    scenario = after(False, False, False)
    for site in "wxyz":
        scenario.after(hours=1).when(judged(True, "x", site))
    assert sorted(scenario.state.trust.sites) == ["a.example", "y", "z"]


def test_a_record_goes_with_its_last_verdict():
    state = after(False).state
    RULES.forget(state, HistoryExpired(before={TrustMoved.retention: NOW}))
    assert state.trust.sites
    RULES.forget(state, HistoryExpired(before={TrustMoved.retention: NOW + timedelta(1)}))
    assert not state.trust.sites


@pytest.mark.parametrize(
    ("publisher", "site"),
    [
        ("News.Example.co.uk.", "example.co.uk"),
        ("ana.github.io", "ana.github.io"),
        ("192.0.2.7", "192.0.2.7"),
        ("localhost", "localhost"),
    ],
)
def test_a_site_is_a_registered_domain(publisher, site):
    assert site_of(publisher) == site
