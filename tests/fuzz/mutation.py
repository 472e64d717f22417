"""Mutates the seeds with libFuzzer, which keeps whatever reaches new code of ours."""

import gc
import multiprocessing
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FunctionType

import atheris

from tests.fuzz.findings import attempt, keep

# What chance would seldom spell. The last four match ASCII letters when case is ignored, or digits.
WORDS = [
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "99991231", "00010101"),
    *("9" * 20, "-1", "1e999", "NaN", "null", "true", "[]", "{}", '""', "\\ud800", "\\u0000"),
    *("&a ", "*a", "? ", "!!", "&#0;", "&#xd800;", "\r", "\x85", "\u2028", "\ufeff", "\xb2"),
    *("\u0130", "\u0131", "\u017f", "\u0663"),
]


def instrument():
    for each in gc.get_objects():
        if type(each) is FunctionType and "/crosspoll_" in each.__code__.co_filename:
            atheris.instrument_func(each)


def search(folder, target, seed, seconds):
    """Returns how many inputs it tried. libFuzzer ends its process, so it is given one."""
    forks = multiprocessing.get_context("fork")
    tried = forks.RawValue("q")

    def try_one(content):
        # libFuzzer's own bound is by the clock, so a busy machine would be given less to try.
        if time.process_time() > seconds:
            os._exit(0)
        tried.value += 1
        attempt(folder, target, content)

    with TemporaryDirectory() as name:
        work = Path(name)
        child = forks.Process(target=_fuzz, args=(try_one, folder, target, seed, work))
        child.start()
        child.join()
        log = (work / "log").read_bytes()
    if child.exitcode:
        keep(folder, target, "stopped.log", log[-20_000:])
    return tried.value


def _fuzz(try_one, folder, target, seed, work):
    os.dup2(os.open(work / "log", os.O_WRONLY | os.O_CREAT), 2)
    (work / "corpus").mkdir()
    for number, content in enumerate(target.seeds):
        (work / "corpus" / str(number)).write_bytes(content)
    spelled = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in WORDS)
    (work / "words").write_text("".join(f'"{word}"\n' for word in spelled))
    options = {
        "seed": seed,
        "max_len": min(target.largest, 4_096),
        "timeout": 20,
        "dict": work / "words",
        "artifact_prefix": folder / f"{target.name}.",
    }
    flags = [f"-{name}={value}" for name, value in options.items()]
    atheris.Setup(["fuzz", *flags, str(work / "corpus")], try_one)
    atheris.Fuzz()
