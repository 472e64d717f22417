"""The alerts and the dashboard, read as data."""

import json
import re

import yaml

from tests.deploy.processes import CHECKOUT

MONITORING = CHECKOUT / "deploy/monitoring"


def rules():
    groups = yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"]
    return [rule for group in groups for rule in group["rules"]]


def alerts():
    return {rule["alert"]: rule for rule in rules() if "alert" in rule}


def alert_expressions():
    return [rule["expr"] for rule in rules()]


def dashboard_expressions():
    panels = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
    targets = [target for panel in panels for target in panel.get("targets", [])]
    return [target["expr"].replace("$__rate_interval", "5m") for target in targets]


def selectors(expressions):
    """Each metric that no rule records, with the label values that are asked of it."""
    recorded = {rule.get("record") for rule in rules()}
    # Of PromQL's own words, only functions have an underscore, and a bracket follows those.
    metric = r"(?<![\w:])(\w+[_:][\w:]+)(?![\w:(])(\{.*?\})?"
    return [
        (name, dict(re.findall(r'(\w+)="(.*?)"', labels)))
        for name, labels in re.findall(metric, "\n".join(expressions))
        if name not in recorded
    ]
