"""What `intel observe` reads."""

import io
import json

import pytest

from crosspoll_cli.hook_lines import read_hooks
from crosspoll_common.errors import Problem

RUN = {"event": "pre_command", "plugin": "café", "command": "a", "time": "2026-03-17T09:30:00Z"}
RUN |= {"localOnly": "true"}
LINE = json.dumps(RUN, ensure_ascii=False)
SHOUTED = {key.title(): value.upper() for key, value in RUN.items()}


def read(content):
    return read_hooks(io.BytesIO(content))


@pytest.mark.parametrize(
    "content",
    [
        f"\ufeff{LINE}\r\n\r\n{LINE}".encode(),
        f"{LINE}\r\n{LINE}\r\n".encode("utf-16"),
        f"{LINE}\n{LINE}".encode("cp1252"),
        json.dumps([RUN, RUN], indent=2).encode(),
        f"{json.dumps(SHOUTED)}\n{LINE.replace('09:30:00Z', '10:30+01:00')}".encode(),
    ],
)
def test_however_it_was_saved_it_reads_the_same(content):
    assert [hook.model_dump_json() for hook in read(content)] == [
        read(LINE.encode())[0].model_dump_json()
    ] * 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{nope", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("7", "not an object"),
        (json.dumps(RUN | {"event": "sneeze"}), "event: .*post_command"),
        (json.dumps(RUN | {"event": "post_command"}), "needs an outcome"),
        (json.dumps(RUN | {"event": "correction"}), "needs original and edited"),
        (json.dumps(RUN | {"time": "2026-03-17T09:30"}), "time: .*timezone"),
        (json.dumps(RUN | {"time": "0001-01-01T00:00:00+05:00"}), "time: .*1970"),
        (json.dumps(RUN | {"plugin": "*"}), "plugin: "),
        (json.dumps(RUN | {"detail": "\ud800"}), "unicode"),
        (json.dumps(RUN | {"body": "x"}), "body: "),
    ],
    ids=lambda value: value[-20:],
)
def test_a_mistake_is_named_with_its_line(line, cause):
    with pytest.raises(Problem, match=f"Line 3: .*{cause}.*Nothing was sent"):
        read(f"{LINE}\n\n{line}".encode())


def test_a_null_is_nothing_and_a_long_detail_is_cut_short():
    nulls = RUN | dict.fromkeys(["company", "contact", "detail", "outcome", "kind"])
    traceback = RUN | {"event": "error", "detail": "Traceback:\n" + "  line\n" * 500}

    plain, error = read(json.dumps([nulls, traceback]).encode())

    assert plain == read(LINE.encode())[0]
    assert error.detail.startswith("Traceback: line line")
