"""What an operator or a pack's author hands to a command."""

import asyncio
import io
import json
from functools import partial

from crosspoll_cli.hook_lines import read_hooks
from crosspoll_cli.json_lines import batches
from crosspoll_common.config import read_config_file
from crosspoll_domain_pack.description import read_description
from crosspoll_domain_pack.finance.listing import load_companies
from crosspoll_domain_pack.pack import text_in
from crosspoll_events import settings_text
from tests.fuzz.files import HOOK
from tests.limits.limit import MB, filled, limit
from tests.support.files import saved


def _from_file(read, content):
    def call():
        with saved(content) as path:
            read(path)

    return call


def _json_lines(content):
    return lambda: list(batches(io.BytesIO(content)))


def _setting(key, value):
    return partial(settings_text.checked, {key: value})


@limit(1_000_000, "over 1 MB", far=64 * MB)
def configuration_bytes(size):
    return _from_file(read_config_file, filled(size, b"key%07d: on\n"))


@limit(MB, "over 1 MB", far=64 * MB)
def pack_bytes(size):
    return _from_file(read_description, filled(size, b"- rose%07d\n", b"name: a\nkeywords:\n"))


@limit(200, "examples: .*at most 200")
def pack_examples(count):
    return _from_file(read_description, b"name: a\nexamples:\n" + b"- When to prune?\n" * count)


@limit(100_000, "line 4: .*100,000 characters", far=10**9)
def pack_pattern_written_out(length):
    """What is repeated counts once itself."""
    content = b"name: a\nflags:\n- reason: b\n  pattern: c{%d}" % (length - 1)
    return _from_file(read_description, content)


@limit(20_000, "20,000 characters")
def pack_text(length):
    return partial(text_in, {"text": "a" * length})


@limit(16 * MB, "over 16 MB", megabytes=512)
def companies_bytes(size):
    content = filled(size, b"T%07d,Acme Technologies Corporation,12\n", b"ticker,name,cik\n")
    return _from_file(lambda path: asyncio.run(load_companies(str(path))), content)


@limit(32 * MB, "over 32 MB", far=256 * MB, megabytes=512)
def hook_file_bytes(size):
    return partial(read_hooks, io.BytesIO(filled(size, json.dumps(HOOK).encode() + b"\n")))


@limit(2 * MB, "over 2 MB", far=256 * MB)
def json_line_bytes(size):
    return _json_lines(filled(size, b"{},", b'{"a": [', b"1]}") + b"\n")


@limit(32 * MB, "64 MB of UTF-16", megabytes=512, seconds=60)
def json_lines_in_utf_16(characters):
    line = json.dumps({"text": "Rates rose. " * 20}).encode() + b"\n"
    return _json_lines(filled(characters, line).decode().encode("utf-16-le"))


@limit(20, "at most 20 addresses")
def setting_addresses(count):
    return _setting("email", ",".join(f"a{number}@example.com" for number in range(count)))


@limit(5, "up to 5 names")
def setting_models(count):
    return _setting("prediction.model", ",".join(f"ollama:a{number}" for number in range(count)))


@limit(40, "less than or equal to 40")
def setting_rounds(count):
    return _setting("research.simulation_rounds", str(count))
