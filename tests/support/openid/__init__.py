"""A real OpenID provider on loopback. Node comes from conda-forge, and the provider from npm."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import httpx

from crosspoll_cli.stack import conda_program, ports
from crosspoll_cli.stack.cache import cached
from tests.support.ntfy import speaks_http
from tests.support.stack import wait_for

HERE = Path(__file__).parent
CLIENT = {"client_id": "crosspoll", "client_secret": "a secret: with + and %"}


class OpenIdProvider:
    """Its `config` is known before it starts, so a gateway can start first."""

    def __init__(self, folder):
        self._port, self._file = ports.pick(), Path(folder) / "provider.json"
        self.url = f"http://127.0.0.1:{self._port}"
        self.config = {f"oidc_{name}": value for name, value in CLIENT.items()}
        self.config |= {"oidc_issuer": self.url, "oidc_name": "Team ID"}
        self.env = {f"CROSSPOLL_{name.upper()}": value for name, value in self.config.items()}
        self._told = {"issuer": self.url, "people": {}, "secondsAhead": 0}

    def serving(self, *gateways):
        back = {"redirect_uris": [f"{url}/v1/oidc/callback" for url in gateways]}
        public = {"client_id": "public", "token_endpoint_auth_method": "none"}
        self._tell(clients=[CLIENT | back, public | back])
        return self

    def __enter__(self):
        node = conda_program("nodejs==26.10.0", "node")
        self._process = subprocess.Popen(
            [node, HERE / "provider.mjs", self._file],
            cwd=_packages(node),
            stdout=subprocess.DEVNULL,
        )
        wait_for(lambda: self._process.poll() is not None or speaks_http(self._port))
        assert self._process.poll() is None, "the provider did not start"
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def know(self, subject, **claims):
        self._tell(people=self._told["people"] | {subject: claims})

    def set_clock(self, seconds_ahead):
        self._tell(secondsAhead=seconds_ahead)

    async def visit(self, url, **form):
        """Fill in its login page. Returns the address to which it sends the browser back."""
        async with httpx.AsyncClient(trust_env=False, verify=False, timeout=60) as browser:
            while url.startswith(f"{self.url}/"):
                is_login = "/interaction/" in url
                response = await browser.get(url, params=form if is_login else None)
                assert response.next_request, response.text
                url = str(response.next_request.url)
        return url

    def _tell(self, **news):
        self._told |= news
        self._file.write_text(json.dumps(self._told))


def _packages(node):
    def install(folder, lock):
        for manifest in HERE.glob("package*.json"):
            shutil.copy(manifest, folder)
        command = [node.with_name("npm"), "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
        env = os.environ | {"PATH": f"{node.parent}{os.pathsep}{os.environ['PATH']}"}
        subprocess.run(command, cwd=folder, env=env, check=True, pass_fds=[lock])

    pins = hashlib.sha256((HERE / "package-lock.json").read_bytes()).hexdigest()
    return cached(f"oidc-provider-{pins[:8]}", install)
