"""`make limits` can fail, and what it turned up stays mended."""

import sys

import httpx
import pytest
from fastapi import FastAPI

from crosspoll_common.errors import Problem
from crosspoll_gateway.http import explain_errors
from tests.limits import sources
from tests.limits.caps import in_a_child
from tests.limits.limit import MB, Limit, Trial, filled

ROWS = Limit("rows", None, 10, "over 10 rows")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the caps")


@pytest.mark.parametrize(
    ("size", "trial", "fault"),
    [
        (10, Trial(), ""),
        (11, Trial("It has over 10 rows."), ""),
        (10, Trial("No."), "refused: No."),
        (11, Trial(), "taken"),
        (11, Trial("It is damaged."), "refused for another reason: It is damaged."),
        (11, Trial("It has over 10 rows.", seconds=3), "refused only after 3.0 s"),
        (11, Trial(crash="KeyError()"), "KeyError()"),
    ],
)
def test_a_limit_holds_only_if_it_refuses_past_its_figure_by_name_and_quickly(size, trial, fault):
    assert ROWS.fault_in(trial, size) == fault


@on_linux
def test_a_reader_that_needs_more_than_its_memory_fails():
    assert not in_a_child(lambda: bytes(MB), 64, 5).crash
    assert in_a_child(lambda: bytes(1_024 * MB), 64, 5).crash == "needs over 64 MB"


@on_linux
def test_a_reader_that_never_ends_is_stopped():
    assert in_a_child(lambda: all(iter(object, None)), 64, 0.5).crash.startswith("killed")


def test_an_input_is_filled_to_the_byte():
    assert filled(21, b"%07d,", b"[", b"0]") == b"[0000000,0000001,  0]"


@pytest.mark.parametrize(
    "limit",
    [
        sources.calendar_lines_in_a_zip,
        sources.calendar_components_in_a_zip,
        sources.calendars_in_a_zip,
        sources.timeline_files_in_a_zip,
    ],
    ids=lambda limit: limit.name,
)
def test_the_files_in_a_zip_share_a_limit_that_its_refusal_names(limit):
    with pytest.raises(Problem, match=limit.says):
        limit.prepare(limit.most + 1)()


async def test_a_body_too_deep_to_parse_is_called_that():
    explain_errors(app := FastAPI())

    @app.post("/")
    async def take(body: dict): ...

    async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
        headers = {"Content-Type": "application/json"}
        response = await client.post("http://gateway/", content="[" * 60_000, headers=headers)
    assert (response.status_code, response.json()["detail"]) == (
        400,
        "The body is nested too deeply.",
    )
