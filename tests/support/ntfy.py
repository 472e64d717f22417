"""A real ntfy server on loopback, and a phone that is subscribed to it."""

import json
import subprocess
from pathlib import Path

import httpx

from crosspoll_cli.stack import conda_program, ports
from tests.support.stack import wait_for

NTFY = "ntfy==2.21.0"


class NtfyServer:
    """`settings` are those of its server.yml. Give its `env` to a stack."""

    def __init__(self, folder, **settings):
        self._port, self._config = ports.pick(), Path(folder) / "ntfy.yml"
        self.url = f"http://127.0.0.1:{self._port}"
        self.env = {"CROSSPOLL_NTFY_URL": self.url}
        usual = {"listen_http": f"127.0.0.1:{self._port}", "visitor_request_limit_burst": 100_000}
        # Its cache in memory answers 500 to requests that come at once.
        usual["cache_file"] = str(Path(folder) / "ntfy-cache.db")
        named = {name.replace("_", "-"): value for name, value in (usual | settings).items()}
        self._config.write_text(json.dumps(named))

    def __enter__(self):
        self._process = subprocess.Popen(
            [conda_program(NTFY, "ntfy"), "serve", "--config", self._config],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        wait_for(lambda: self._process.poll() is not None or speaks_http(self._port))
        assert self._process.poll() is None, "ntfy did not start"
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()


class Phone:
    """The ntfy app, subscribed by the link that pairing gave. `verify` is what it trusts."""

    def __init__(self, link, *, token=None, verify=False):
        self.link, self._verify = link, verify
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def events(self):
        response = self._request("GET", f"{self.link}/json?poll=1", headers=self._headers)
        return [json.loads(line) for line in response.raise_for_status().content.splitlines()]

    def notifications(self):
        """What it shows now, after updates and deletions."""
        shown = {}
        for event in self.events():
            name = event.get("sequence_id", event["id"])
            if event["event"] == "message":
                shown[name] = event
            else:
                shown.pop(name, None)
        return list(shown.values())

    def wait_for_notification(self, text=""):
        def matching():
            return [n for n in self.notifications() if text in n.get("title", "") + n["message"]]

        return wait_for(matching)[-1]

    def press(self, notification, label):
        [button] = [each for each in notification["actions"] if each["label"] == label]
        assert button["action"] == "http"
        return self._request(
            button["method"],
            button["url"],
            headers=button.get("headers"),
            content=button.get("body"),
        )

    def _request(self, method, url, **request):
        return httpx.request(
            method, url, verify=self._verify, trust_env=False, timeout=60, **request
        )


def speaks_http(port):
    return ports.exchange(port, b"OPTIONS * HTTP/1.0\r\n\r\n").startswith(b"HTTP/")
