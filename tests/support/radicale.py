"""CalDAV servers on loopback: a real Radicale, and stand-ins for iCloud and Nextcloud."""

import base64
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from xml.sax.saxutils import escape

import httpx

from tests.support.outside import Outside, Reply

USERNAME, PASSWORD = "ada", "s3cret pässword"


def ics(component, uid, *lines):
    body = [f"BEGIN:{component}", f"UID:{uid}", "DTSTAMP:20260501T080000Z", *lines]
    head = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//tests//EN"]
    return "\r\n".join([*head, *body, f"END:{component}", "END:VCALENDAR", ""])


def vevent(summary, *lines, start="20260601T100000Z"):
    return ics("VEVENT", summary, f"SUMMARY:{summary}", f"DTSTART:{start}", "DURATION:PT1H", *lines)


def vtodo(summary, *lines):
    return ics("VTODO", summary, f"SUMMARY:{summary}", *lines)


class Radicale:
    def __init__(self, url, client):
        self.url, self._client = url, client

    def add_calendar(self, name, *objects):
        path = f"/{USERNAME}/{name.lower()}/"
        body = (
            '<c:mkcalendar xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav">'
            f"<set><prop><displayname>{name}</displayname></prop></set></c:mkcalendar>"
        )
        self._client.request("MKCALENDAR", path, content=body).raise_for_status()
        for number, text in enumerate(objects):
            self._client.put(f"{path}{number}.ics", content=text).raise_for_status()


@contextmanager
def radicale(folder):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    (folder / "users").write_text(f"{USERNAME}:{PASSWORD}\n", encoding="utf-8")
    (folder / "config").write_text(
        f"[server]\nhosts = {address}\n"
        f"[storage]\nfilesystem_folder = {folder / 'collections'}\n"
        f"[auth]\ntype = htpasswd\nhtpasswd_filename = {folder / 'users'}\n"
        "htpasswd_encryption = plain\ndelay = 0\n"
        "[logging]\nlevel = error\n"
    )
    url = f"http://{address}"
    command = [sys.executable, "-m", "radicale", "--config", folder / "config"]
    client = httpx.Client(base_url=url, auth=(USERNAME, PASSWORD), trust_env=False, timeout=30)
    with client, subprocess.Popen(command) as process:
        try:
            _await_start(client, process)
            yield Radicale(url, client)
        finally:
            process.kill()


def _await_start(client, process):
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return client.request("PROPFIND", "/")
        except httpx.ConnectError:
            time.sleep(0.05)
    raise RuntimeError("Radicale did not start")


def response(href, properties="", status="200 OK"):
    found = f"<propstat><prop>{properties}</prop><status>HTTP/1.1 {status}</status></propstat>"
    said = found if properties else f"<status>HTTP/1.1 {status}</status>"
    return f"<response><href>{href}</href>{said}</response>"


def multistatus(*responses):
    xmlns = 'xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav" xmlns:X="urn:vendor"'
    return Reply(f"<multistatus {xmlns}>{''.join(responses)}</multistatus>".encode(), 207)


class FakeCalDav(Outside):
    root = principal = home = home_host = ""

    def __init__(self):
        super().__init__()
        self.username, self.password = USERNAME, PASSWORD
        self.addresses = ["ada@example.com"]
        self.calendars = {}  # Each name has a list of iCalendar texts.
        self.task_lists = {}
        self.also_reported = []  # Made by `response`.

    def answer(self, request):
        secret = base64.b64encode(f"{self.username}:{self.password}".encode()).decode()
        if request.headers["Authorization"] != f"Basic {secret}":
            return Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="dav"'})
        if request.method == "REPORT":
            return self._report(request)
        if request.path == self.root:
            me = f"<current-user-principal><href>{self.principal}</href></current-user-principal>"
            return multistatus(response(self.root, me))
        if request.path == self.principal:
            return self._describe_principal()
        return self._list_home() if request.path == self.home else Reply(status=404)

    def _describe_principal(self):
        hrefs = [self.principal, *(f"mailto:{address}" for address in self.addresses)]
        addresses = "".join(f"<href>{href}</href>" for href in hrefs)
        properties = (
            f"<C:calendar-home-set><href>{self.home_host}{self.home}</href></C:calendar-home-set>"
            f"<C:calendar-user-address-set>{addresses}</C:calendar-user-address-set>"
        )
        return multistatus(response(self.principal, properties))

    def _collections(self):
        named = [("VEVENT", *pair) for pair in self.calendars.items()]
        named += [("VTODO", *pair) for pair in self.task_lists.items()]
        return {f"{self.home}{number}/": found for number, found in enumerate(named)}

    def _list_home(self):
        kinds = {"": "", "inbox/": "<C:schedule-inbox/>", "deleted/": "<X:deleted-calendar/>"}
        others = [
            response(self.home + path, f"<resourcetype><collection/>{kind}</resourcetype>")
            for path, kind in kinds.items()
        ]
        calendars = [
            response(
                path,
                f"<resourcetype><collection/><C:calendar/></resourcetype><displayname>{name}"
                f'</displayname><C:supported-calendar-component-set><C:comp name="{component}"/>'
                "</C:supported-calendar-component-set>",
            )
            for path, (component, name, _) in self._collections().items()
        ]
        return multistatus(*others, *calendars)

    def _report(self, request):
        component, _, objects = self._collections()[request.path]
        if f'name="{component}"'.encode() not in request.body:
            return Reply(status=403)
        data = (f"<C:calendar-data>{escape(text)}</C:calendar-data>" for text in objects)
        found = [response(f"{request.path}{n}.ics", text) for n, text in enumerate(data)]
        return multistatus(*self._preamble(request.path), *found, *self.also_reported)

    def _preamble(self, path):
        return []


class FakeNextcloud(FakeCalDav):
    root = "/remote.php/dav/"
    principal = f"{root}principals/users/ada/"
    home = f"{root}calendars/ada/"
    well_known = root

    def answer(self, request):
        if request.path == "/.well-known/caldav" and self.well_known:
            return Reply(status=301, headers={"Location": self.well_known})
        return super().answer(request) if request.path.startswith(self.root) else Reply(status=405)


class FakeICloud(FakeCalDav, httpx.AsyncBaseTransport):
    """Also a transport that brings requests for any host here, with their Host header."""

    root, principal, home = "/", "/1234/principal/", "/1234/calendars/"
    home_host = "https://p42-caldav.icloud.com:443"

    def answer(self, request):
        if request.path.startswith(self.home) and request.headers["Host"] == "caldav.icloud.com":
            return Reply(status=404)
        if request.path == self.principal and request.headers["Depth"] != "0":
            return Reply(status=400)
        if b"prop-filter" in request.body:
            return Reply(status=412)
        if b"VTODO" in request.body and b"time-range" in request.body:
            return Reply(status=500)
        return super().answer(request)

    def _preamble(self, path):
        return [response(f"https://caldav.icloud.com{path}", "<getetag>1</getetag>")]

    async def handle_async_request(self, request):
        local = httpx.URL(self.url).copy_with(raw_path=request.url.raw_path)
        copy = httpx.Request(request.method, local, headers=request.headers, stream=request.stream)
        async with httpx.AsyncHTTPTransport(verify=False) as transport:
            answer = await transport.handle_async_request(copy)
            body = await answer.aread()
        return httpx.Response(answer.status_code, headers=answer.headers, content=body)
