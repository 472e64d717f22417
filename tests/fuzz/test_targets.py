"""Keeps the targets of `make fuzz` in step with the parsers."""

import pytest

from tests.fuzz.findings import attempt
from tests.fuzz.target import target
from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_takes_its_seeds(name):
    assert all(map(TARGETS[name].takes, TARGETS[name].seeds))


def test_the_shortest_input_is_kept_for_an_error_that_is_no_refusal(tmp_path):
    @target(refusal=ValueError)
    def inverse(content):
        return 1 / int(content)

    for content in (b"1", b"one", b"000", b"0", b"00"):
        attempt(tmp_path, inverse, content)
    [finding] = tmp_path.iterdir()
    assert finding.name.startswith("inverse.ZeroDivisionError")
    assert finding.read_bytes() == b"0"
