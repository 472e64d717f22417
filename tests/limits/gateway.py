"""A whole stack under caps, and a new user for each trial."""

from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from crosspoll_client import ClientError
from tests.limits.caps import cap, cpu_seconds
from tests.limits.limit import MB, Trial
from tests.support.outside import Outside
from tests.support.stack import Stack

MEGABYTES, SECONDS = 2_048, 600
REQUESTS_A_MINUTE = 300
"""A busy machine cannot send the default within the minute."""
QUESTIONS_A_MINUTE = 10
"""Fewer than may be open at once, so that it is the rate that refuses."""
SETTINGS = {
    "CROSSPOLL_REQUESTS_PER_MINUTE": str(REQUESTS_A_MINUTE),
    "CROSSPOLL_QUESTIONS_PER_MINUTE": str(QUESTIONS_A_MINUTE),
    "CROSSPOLL_LEARNING__ENABLED": "off",
    "CROSSPOLL_EMBEDDING_MODEL": "off",
    "CROSSPOLL_RANKING_MODEL": "off",
    "CROSSPOLL_ENTAILMENT_MODEL": "off",
}


class User:
    def __init__(self, client, folder, site):
        self.client, self.folder, self.site = client, folder, site

    def posts(self, path, body=None, **request):
        return partial(self.client.call, "POST", path, json=body, **request)

    def posts_bytes(self, path, content, **params):
        headers = {"Content-Type": "application/json"}
        return self.posts(path, content=content, params=params, headers=headers)


class Gateway:
    def __init__(self, stack, site):
        self._stack, self._site, self._numbers = stack, site, count()
        self._process = psutil.Process(stack.up.process.pid)
        cap(self._process, MEGABYTES, SECONDS)

    def tried(self, limit, size):
        with self._stack.client() as owner:
            added = owner.add_user(f"user{next(self._numbers)}", operator=True)
        with self._stack.client(added.token) as client:
            try:
                call = limit.prepare(User(client, self._stack.folder.parent, self._site.url), size)
            except ClientError as error:
                return Trial(crash=f"refused on the way there: {error}")
            return self._measured(call)

    def _measured(self, call):
        status = Path(f"/proc/{self._process.pid}/status")
        status.with_name("clear_refs").write_text("5")  # Starts its peak afresh.
        resident, start = self._process.memory_info().rss, cpu_seconds(self._process)
        refusal, crash = "", ""
        try:
            call()
        except ClientError as error:
            if error.status in range(400, 500):
                refusal = str(error)
            else:
                crash = f"{error.status}: {error}"
        peak = int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024
        seconds = cpu_seconds(self._process) - start
        return Trial(refusal, crash, seconds, max(peak - resident, 0) / MB)


@contextmanager
def running():
    with (
        TemporaryDirectory() as folder,
        Outside() as site,
        Stack(Path(folder) / "data", **SETTINGS) as stack,
    ):
        yield Gateway(stack, site)
