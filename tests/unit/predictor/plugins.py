"""Installs a package of rules the way pip does, into a folder."""

import re
import tomllib
from pathlib import Path

from crosspoll_events.predictions import RULE_ENTRY_POINTS

MANUAL = Path(__file__).parents[3] / "docs" / "rules.md"


def install(folder, entry_points):
    info = folder / "my_rules-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-rules\nVersion: 1.0\n")
    lines = [f"{name} = {target}" for name, target in entry_points.items()]
    (info / "entry_points.txt").write_text("\n".join([f"[{RULE_ENTRY_POINTS}]", *lines]))


def install_the_manuals_sample(folder):
    samples = dict(re.findall(r"```(\w+)\n(.*?)```", MANUAL.read_text(), re.DOTALL))
    (folder / "my_rules.py").write_text(samples["python"])
    install(folder, tomllib.loads(samples["toml"])["project"]["entry-points"][RULE_ENTRY_POINTS])
