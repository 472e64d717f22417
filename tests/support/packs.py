"""Packs as a test needs them: with no server, and installed as their authors would."""

import sys
from contextlib import contextmanager

from crosspoll_common.config import Config
from crosspoll_common.errors import Problem
from crosspoll_domain_pack.markets import Markets
from crosspoll_domain_pack.tools import Tools


class NoModels:
    """As when they cannot be downloaded."""

    def __init__(self):
        self.calls = 0

    async def embed(self, texts):
        self.calls += 1
        raise Problem("There is no model.")


def tools(models=None, **config):
    async def news(query, **_):
        raise AssertionError("NewsAPI was not allowed.")

    return Tools(Config(**config), models or NoModels(), Markets(), news)


@contextmanager
def installed(folder, code, name, target):
    module = target.partition(":")[0]
    (folder / f"{module}.py").write_text(code)
    (package := folder / f"{module}-1.0.dist-info").mkdir()
    (package / "METADATA").write_text(f"Name: {module}\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(f"[crosspoll.packs]\n{name} = {target}\n")
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.modules.pop(module, None)
