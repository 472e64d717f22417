"""The samples in the manual, so that tests can run them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def samples(page, language="python"):
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
