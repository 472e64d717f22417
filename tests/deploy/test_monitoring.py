"""The alerts, the dashboard and the runbook. test_running.py compares them with real metrics."""

import re
import shutil
from importlib import import_module
from pathlib import Path

import pytest
import yaml
from prometheus_client.metrics import MetricWrapperBase

from crosspoll_cli.stack import debian
from crosspoll_cli.stack.cache import cached
from crosspoll_common.service import SERVICES
from crosspoll_events.subjects import PARTITIONS
from tests.deploy.monitoring import (
    MONITORING,
    alert_expressions,
    alerts,
    dashboard_expressions,
    selectors,
)
from tests.deploy.processes import CHECKOUT, run

CASES = Path(__file__).with_name("alerts.test.yaml")
ELSEWHERE = (
    *("crosspoll_common.metrics", "crosspoll_llm.metrics", "crosspoll_outside.outside"),
    *("crosspoll_knowledge.models", "crosspoll_gateway.retention"),
)
# The values of each come from the code or from the operator's configuration, never from a user.
BOUNDED_LABELS = {
    *("certainty", "direction", "health", "level", "limit", "method", "mode", "model", "origin"),
    *("outcome", "outside", "pack", "provider", "reason", "repair", "route", "server", "service"),
    *("status", "step", "task", "verdict"),
}


def metrics_in(*modules):
    values = (value for module in modules for value in vars(import_module(module)).values())
    return [value for value in values if isinstance(value, MetricWrapperBase)]


def all_metrics():
    return metrics_in(*ELSEWHERE, *(f"crosspoll_{service}.metrics" for service in SERVICES))


def series_of(metrics):
    endings = {"counter": ["_total"], "histogram": ["_bucket", "_count", "_sum"], "gauge": [""]}
    families = (family for metric in metrics for family in metric.describe())
    return {family.name + ending for family in families for ending in endings[family.type]}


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


@pytest.mark.parametrize("service", SERVICES)
def test_every_service_has_a_metric_of_its_own_on_the_dashboard(service):
    shown = {name for name, _ in selectors(dashboard_expressions())}
    assert shown & series_of(metrics_in(f"crosspoll_{service}.metrics"))


def test_the_alerts_name_only_metrics_that_the_code_has():
    assert {name for name, _ in selectors(alert_expressions())} <= series_of(all_metrics())


def test_no_label_is_one_that_could_grow_without_end():
    assert {label for metric in all_metrics() for label in metric._labelnames} == BOUNDED_LABELS


def test_every_alert_links_to_its_own_entry_in_the_runbook():
    runbook = (CHECKOUT / "docs/runbook.md").read_text()
    assert set(re.findall(r"(?m)^#+ (Crosspoll\w+)$", runbook)) == alerts().keys()
    for name, alert in alerts().items():
        assert alert["annotations"]["runbook"] == f"docs/runbook.md#{name.lower()}"
