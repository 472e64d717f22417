"""The alerts, the dashboard and the runbook. test_running.py compares them with real metrics."""

import re
import shutil
from pathlib import Path

import pytest
import yaml

from crosspoll_cli.stack import debian
from crosspoll_cli.stack.cache import cached
from crosspoll_common.service import SERVICES
from crosspoll_events.subjects import PARTITIONS
from tests.deploy.monitoring import MONITORING, alerts, dashboard_expressions, selectors
from tests.deploy.processes import CHECKOUT, run

CASES = Path(__file__).with_name("alerts.test.yaml")


@pytest.fixture(scope="module")
def promtool():
    """conda-forge's Prometheus comes without it."""
    if found := shutil.which("promtool"):
        return found
    if not debian.KEYRING.exists():
        pytest.skip("Put promtool on PATH.")
    folder = cached(f"promtool-{debian.SUITE}", lambda *into: debian.unpack("promtool", *into))
    return folder / "usr/bin/promtool"


def test_prometheus_accepts_the_configuration_and_its_rules(promtool):
    assert "rules found" in run(promtool, "check", "config", MONITORING / "prometheus.yaml")


def test_each_alert_fires_when_it_should_and_not_otherwise(promtool):
    run(promtool, "test", "rules", CASES)
    assert set(re.findall(r'alertname="(\w+)"', CASES.read_text())) == alerts().keys()


def test_the_dashboards_queries_are_valid(promtool, tmp_path):
    rules = [{"record": f"q{n}", "expr": text} for n, text in enumerate(dashboard_expressions())]
    (tmp_path / "rules.yaml").write_text(yaml.dump({"groups": [{"name": "all", "rules": rules}]}))
    run(promtool, "check", "rules", tmp_path / "rules.yaml")


def test_every_service_and_partition_is_watched():
    watched = selectors([alerts()["CrosspollServiceDown"]["expr"]])
    assert {labels["service"] for _, labels in watched} == set(SERVICES)
    assert f"< {PARTITIONS} " in alerts()["CrosspollServiceStalled"]["expr"]


def test_every_alert_links_to_its_own_entry_in_the_runbook():
    runbook = (CHECKOUT / "docs/runbook.md").read_text()
    assert set(re.findall(r"(?m)^#+ (Crosspoll\w+)$", runbook)) == alerts().keys()
    for name, alert in alerts().items():
        assert alert["annotations"]["runbook"] == f"docs/runbook.md#{name.lower()}"
