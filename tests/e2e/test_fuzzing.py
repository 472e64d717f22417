"""Schemathesis against the API's own description. FUZZ_EXAMPLES makes the search longer."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error

from tests.support.stack import Stack

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 6))
ENDLESS = "/v1/deliveries"
PATIENCE = 180


@pytest.fixture
def own_stack(tmp_path, outside):
    terms = {"CROSSPOLL_LOCAL_FILES": "off", "CROSSPOLL_REQUESTS_PER_MINUTE": "1000000"}
    with Stack(tmp_path / "data", **terms, **outside.env) as running:
        yield running


def kept_to_this_machine(case, loopback):
    """The server would dial an address that was made up, or a connector's own."""
    if case.path in ("/v1/sources", "/v1/channels") and isinstance(case.body, dict):
        if isinstance(case.body.get("url"), str) and "//" in case.body["url"]:
            case.body["url"] = loopback
        if case.body.get("connector") == "caldav" or "//" in str(case.body.get("options")):
            case.body["options"] = {}
    if case.query:
        case.query.pop("follow", None)
    return case


def test_no_request_gives_a_server_error_or_parks_an_event(own_stack, outside):
    schema = schemathesis.openapi.from_url(f"{own_stack.url}/openapi.json", timeout=PATIENCE)
    headers = {"Authorization": f"Bearer {(own_stack.folder / 'owner.token').read_text()}"}
    operations = [found.ok() for found in schema.get_all_operations()]
    succeeded = set()

    for operation in (each for each in operations if each.path != ENDLESS):
        takes_input = operation.body or operation.query or operation.path_parameters
        modes = list(GenerationMode) if takes_input else [GenerationMode.POSITIVE]

        @settings(
            max_examples=EXAMPLES if takes_input else 1,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes))
        def fuzz(case):
            case = kept_to_this_machine(case, outside.github.url)
            response = case.call(headers=headers, timeout=PATIENCE)
            case.validate_response(response, checks=[not_a_server_error])
            if response.status_code < 300:
                succeeded.add(case.operation.label)

        fuzz()

    assert len(succeeded) > len(operations) / 3, "it was refused nearly everything"
    assert own_stack.json("parked", "list") == []
