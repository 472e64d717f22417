"""The fetcher, against servers that these tests start on loopback."""

import asyncio
import gzip
import logging
import os
import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from crosspoll_collector.fetch import Download, Fetcher, normalise_url, read_file
from crosspoll_collector.readers import MAX_BYTES
from crosspoll_common.errors import Problem
from crosspoll_common.web import Web, is_public

FEED = b"BEGIN:VCALENDAR\r\nEND:VCALENDAR\r\n"


def answer(status: int = 200, *headers: str, body: bytes = FEED) -> bytes:
    head = [f"HTTP/1.1 {status} Status", f"Content-Length: {len(body)}", *headers]
    return "\r\n".join([*head, "", ""]).encode() + body


class Site:
    """Gives its answers in turn, and the last one for ever. An empty one never comes."""

    def __init__(self) -> None:
        self.answers = [answer()]
        self.requests: list[str] = []
        self.connections = 0

    async def start(self, tls: ssl.SSLContext | None = None) -> None:
        self.server = await asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=tls)
        self.port = self.server.sockets[0].getsockname()[1]

    def url(self, prefix: str = "http://127.0.0.1") -> str:
        return f"{prefix}:{self.port}/secret.ics?key=secret"

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.connections += 1
        with suppress(OSError):
            while (request := await reader.read(65536)).startswith(b"GET"):
                self.requests.append(request.decode())
                reply = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
                writer.write(reply)
                await writer.drain()
                if b"Connection: close" in reply[:200]:
                    break
            else:
                writer.write(answer(400))
        writer.close()


@pytest.fixture
async def site() -> AsyncIterator[Site]:
    site = Site()
    await site.start()
    yield site
    site.server.close()


@pytest.fixture
async def fetcher() -> AsyncIterator[Fetcher]:
    async with aclosing(Web()) as web:
        yield Fetcher(web)


@pytest.fixture
def certificate(tmp_path: Path) -> Path:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=localhost")
    valid = datetime(2020, 1, 1, tzinfo=UTC), datetime(2120, 1, 1, tzinfo=UTC)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, *valid)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    path = tmp_path / "localhost.pem"
    path.write_bytes(
        signed.public_bytes(pem) + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    )
    return path


@pytest.fixture
async def secure_site(certificate: Path) -> AsyncIterator[Site]:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    site = Site()
    await site.start(tls)
    yield site
    site.server.close()


async def refusal(fetcher: Fetcher, url: str, *, allow_private: bool = True) -> str:
    with pytest.raises(Problem) as caught:
        await fetcher.get(url, allow_private=allow_private)
    assert "secret.ics" not in str(caught.value)
    assert "=secret" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "url"),
    [
        (" <HTTPS://example.com/A.ics>\n", "https://example.com/A.ics"),
        ("webcals://example.com/a.ics", "https://example.com/a.ics"),
        ("Webcal://example.com/a.ics", "webcal://example.com/a.ics"),
    ],
)
def test_a_pasted_url_is_tidied(text: str, url: str) -> None:
    assert normalise_url(text) == url


@pytest.mark.parametrize(
    "text", ["", "a.ics", "file:///a.ics", "https://", "https://example.com:99999/", "http://[x"]
)
def test_what_is_no_web_address_is_refused(text: str) -> None:
    with pytest.raises(Problem, match="https://"):
        normalise_url(text)


async def test_an_unchanged_feed_is_not_sent_again(site: Site, fetcher: Fetcher) -> None:
    site.answers = [answer(200, 'ETag: "v1"', "Set-Cookie: a=b"), answer(304, body=b"")]

    assert await fetcher.get(site.url(), allow_private=True) == Download(FEED, '"v1"')
    assert await fetcher.get(site.url(), allow_private=True, etag='"v1"') is None

    assert 'If-None-Match: "v1"' in site.requests[1]
    assert "Cookie" not in site.requests[1]
    assert site.connections == 1


async def test_a_compressed_feed_is_unpacked(site: Site, fetcher: Fetcher) -> None:
    site.answers = [answer(200, "Content-Encoding: gzip", body=gzip.compress(FEED))]
    assert await fetcher.get(site.url(), allow_private=True) == Download(FEED)


async def test_a_password_follows_a_redirect_only_within_its_host(
    site: Site, fetcher: Fetcher
) -> None:
    same, other = site.url(), site.url("http://localhost")
    site.answers = [answer(302, f"Location: {same}"), answer(307, f"Location: {other}"), answer()]

    await fetcher.get(site.url("http://ana:p%40ss@127.0.0.1"), allow_private=True)

    assert ["Basic YW5hOnBAc3M=" in request for request in site.requests] == [True, True, False]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (answer(401), "sign-in"),
        (answer(403), "still shared"),
        (answer(404), "HTTP 404"),
        (answer(429), "too often"),
        (answer(503), "HTTP 503"),
        (answer(302, "Location: /secret.ics"), "more than 5 times"),
        (answer(302, "Location: file:///secret.ics"), "no web address"),
        (answer(200, "Connection: close")[:-5], "cut short"),
        (answer(200, "Content-Encoding: gzip", body=gzip.compress(FEED)[:-9]), "cut short"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n", "32 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_failure_names_its_cause_and_never_the_path(
    site: Site, fetcher: Fetcher, caplog: pytest.LogCaptureFixture, reply: bytes, cause: str
) -> None:
    caplog.set_level(logging.DEBUG)
    site.answers = [reply]
    assert cause in await refusal(fetcher, site.url())
    assert "secret" not in caplog.text


async def test_the_size_limit_holds_while_streaming_and_unpacking(
    site: Site, fetcher: Fetcher
) -> None:
    huge = bytes(MAX_BYTES + 1)
    site.answers = [
        b"HTTP/1.1 200 OK\r\n\r\n" + huge,
        answer(200, "Content-Encoding: gzip", body=gzip.compress(huge, 1)),
    ]
    assert "32 MB" in await refusal(fetcher, site.url())
    assert "32 MB" in await refusal(fetcher, site.url())


async def test_a_silent_server_times_out(site: Site) -> None:
    site.answers = [b""]
    async with aclosing(Web()) as web:
        assert "timed out" in await refusal(Fetcher(web, deadline=0.1), site.url())


async def test_a_host_that_cannot_be_found_is_named(
    fetcher: Fetcher, monkeypatch: pytest.MonkeyPatch
) -> None:
    def unknown(*_: object, **__: object) -> None:
        raise socket.gaierror

    monkeypatch.setattr("socket.getaddrinfo", unknown)
    assert "Cannot find feed.invalid" in await refusal(fetcher, "https://feed.invalid/secret.ics")


async def test_only_webcal_falls_back_to_a_server_without_tls(site: Site, fetcher: Fetcher) -> None:
    assert await fetcher.get(site.url("webcal://127.0.0.1"), allow_private=True) == Download(FEED)
    assert "Cannot speak TLS" in await refusal(fetcher, site.url("https://127.0.0.1"))


@pytest.mark.parametrize("scheme", ["https", "webcal"])
async def test_an_untrusted_certificate_is_final(
    secure_site: Site, fetcher: Fetcher, scheme: str
) -> None:
    assert "certificate" in await refusal(fetcher, secure_site.url(f"{scheme}://localhost"))


async def test_a_certificate_is_checked_against_the_name_in_the_url(
    secure_site: Site, certificate: Path
) -> None:
    async with aclosing(Web(ssl.create_default_context(cafile=certificate))) as web:
        fetcher = Fetcher(web)
        assert await fetcher.get(secure_site.url("webcal://localhost"), allow_private=True)
        assert "certificate" in await refusal(fetcher, secure_site.url("https://127.0.0.1"))


@pytest.mark.parametrize("prefix", ["http://127.0.0.1", "http://localhost", "webcal://127.0.0.1"])
async def test_a_private_address_needs_permission_even_with_a_connection_open(
    site: Site, fetcher: Fetcher, prefix: str
) -> None:
    await fetcher.get(site.url(prefix), allow_private=True)
    assert "private" in await refusal(fetcher, site.url(prefix), allow_private=False)
    assert len(site.requests) == 1


async def test_every_redirect_is_checked(
    site: Site, fetcher: Fetcher, monkeypatch: pytest.MonkeyPatch
) -> None:
    verdicts = iter([True, False])  # The first hop passes for a public one.
    monkeypatch.setattr("crosspoll_common.web.is_public", lambda _: next(verdicts))
    site.answers = [answer(302, f"Location: {site.url('http://localhost')}"), answer()]

    assert "private" in await refusal(fetcher, site.url(), allow_private=False)
    assert len(site.requests) == 1


def test_addresses_are_classified() -> None:
    private = ["127.0.0.1", "10.0.0.1", "192.168.1.1", "169.254.0.1", "100.64.0.1", "0.0.0.0"]
    private += ["224.0.0.1", "::1", "::", "fe80::1%1", "fd00::1", "fec0::1", "::127.0.0.1"]
    private += ["::ffff:10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"]
    assert not any(map(is_public, private))
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"]))


def test_a_file_is_read(tmp_path: Path) -> None:
    (tmp_path / "a.ics").write_bytes(FEED)
    assert read_file(tmp_path / "a.ics") == FEED


@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing", "no file"), (".", "folder"), ("pipe", "pipe"), ("huge", "32 MB"), ("loop", "Can")],
)
def test_what_is_no_readable_file_is_refused(tmp_path: Path, name: str, cause: str) -> None:
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(Problem, match=cause):
        read_file(tmp_path / name)


def test_a_feed_that_is_only_stamped_and_ordered_anew_has_the_same_fingerprint():
    def fingerprint(stamp, *events):
        blocks = (
            f"BEGIN:VEVENT\r\nDTSTAMP:{stamp}\r\nUID:{uid}\r\nDTSTART:{start}\r\nEND:VEVENT\r\n"
            for uid, start in events
        )
        return Download(f"BEGIN:VCALENDAR\r\n{''.join(blocks)}END:VCALENDAR".encode()).fingerprint()

    first = fingerprint("20260302T080000Z", ("a", "20260302"), ("b", "20260303"))

    assert fingerprint("20260302T080500Z", ("b", "20260303"), ("a", "20260302")) == first
    assert fingerprint("20260302T080000Z", ("a", "20260303"), ("b", "20260302")) != first
    assert fingerprint("20260302T080000Z", ("a", "20260302")) != first
