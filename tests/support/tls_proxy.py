"""Caddy on loopback, ending TLS in front of a gateway as an operator's proxy would."""

import os
import ssl
import subprocess
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from crosspoll_cli.stack import conda_program, ports
from tests.support.ntfy import speaks_http
from tests.support.stack import wait_for

CADDYFILE = """
{{
    admin off
    auto_https off
    persist_config off
}}
https://:{port} {{
    bind 127.0.0.1
    tls certificate.pem key.pem
    reverse_proxy {upstream}
}}
"""


class TlsProxy:
    """Its `url` is known before it starts, since the gateway must be told it first."""

    def __init__(self, folder):
        self._folder, self._port = Path(folder), ports.pick()
        self.url = f"https://127.0.0.1:{self._port}"
        _write_certificate(self._folder)
        self.trust = ssl.create_default_context(cafile=self._folder / "certificate.pem")

    @contextmanager
    def in_front_of(self, upstream):
        (self._folder / "Caddyfile").write_text(
            CADDYFILE.format(port=self._port, upstream=upstream)
        )
        homes = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(self._folder))
        process = subprocess.Popen(
            [conda_program("caddy==2.11.2", "caddy"), "run"],
            cwd=self._folder,
            env={"PATH": os.defpath, **homes},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            wait_for(lambda: process.poll() is not None or speaks_http(self._port))
            assert process.poll() is None, "caddy did not start"
            yield self
        finally:
            process.kill()
            process.wait()


def _write_certificate(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=crosspoll tests")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(ports.HOST))]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    (folder / "certificate.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
