"""WebDAV requests (RFC 4918) that keep the password with the server it was meant for."""

import asyncio
import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError

import httpx
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from crosspoll_collector.connectors import api
from crosspoll_common.errors import Problem
from crosspoll_common.web import MAX_REDIRECTS

NAMESPACES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())

_ICLOUD = re.compile(r"(?:p\d+-)?caldav\.(icloud\.com(?:\.cn)?)")
# Servers pass on control characters from a single event, and XML then refuses the whole answer.
_NOT_XML = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff\ufffe\uffff]"
    r"|&#0*(?:[0-8]|1[124-9]|2\d|3[01]);|&#x0*(?:[0-8bcef]|1[\da-f]);",
    re.I,
)


class NotServed(Problem):
    """The server is up, and has nothing for us at this address."""


class Gone(NotServed):
    """What may have been here is deleted, or no longer shared."""


class Elsewhere(NotServed):
    """It points to a server that the person did not name."""


@dataclass(frozen=True)
class Resource:
    """One `response` of a multistatus."""

    base: httpx.URL
    element: Element

    @property
    def href(self) -> str:
        return self.element.findtext("d:href", "", NAMESPACES).strip()

    @property
    def url(self) -> httpx.URL:
        return follow(self.base, self.href)

    @property
    def status(self) -> int:
        """Given only for what cannot be described at all."""
        return _status(self.element)

    def find(self, path: str) -> list[Element]:
        """Among the properties that the server could give."""
        groups = self.element.findall("d:propstat", NAMESPACES)
        given = (group for group in groups if _status(group) < 300)
        return [found for group in given for found in group.findall(f"d:prop/{path}", NAMESPACES)]

    def texts(self, path: str) -> list[str]:
        return [text for found in self.find(path) if (text := (found.text or "").strip())]

    def links(self, name: str) -> list[httpx.URL]:
        return [follow(self.base, href) for href in self.texts(f"{name}/d:href")]


class Dav:
    def __init__(self, client: httpx.AsyncClient, username: str, password: str) -> None:
        self._client, self._auth = client, httpx.BasicAuth(username, password)

    async def propfind(self, url: httpx.URL, *names: str, depth: int = 0) -> list[Resource]:
        wanted = "".join(f"<{name}/>" for name in names)
        body = f"<d:propfind {XMLNS}><d:prop>{wanted}</d:prop></d:propfind>"
        return await self._ask("PROPFIND", url, body, depth)

    async def report(self, url: httpx.URL, body: str) -> list[Resource]:
        return await self._ask("REPORT", url, body, depth=1)

    async def _ask(self, method: str, url: httpx.URL, body: str, depth: int) -> list[Resource]:
        headers = {"Depth": str(depth), "Content-Type": "application/xml; charset=utf-8"}
        content = f'<?xml version="1.0" encoding="utf-8"?>{body}'
        for _ in range(MAX_REDIRECTS + 1):
            response = await api.send(
                self._client, method, url, content=content, headers=headers, auth=self._auth
            )
            if not response.has_redirect_location:
                return await asyncio.to_thread(_resources, url, response)
            url = follow(url, response.headers["Location"])
        raise NotServed(f"{url.host} redirects more than {MAX_REDIRECTS} times. Check the address.")


def follow(base: httpx.URL, href: str) -> httpx.URL:
    target = api.web_address(href, base)
    if target is None:
        raise NotServed(f"{base.host} points to no web address. Check the address.")
    if not _may_follow(base, target):
        raise Elsewhere(
            f"{base.host} points to {target.scheme}://{api.short_name(target.netloc.decode())}, "
            "which your password was not given for. If you trust it, give it as the url."
        )
    return target


def _may_follow(base: httpx.URL, target: httpx.URL) -> bool:
    if api.same_origin(base, target):
        return True
    if target.scheme != "https" or target.port or base.port:
        return False
    ours, theirs = _ICLOUD.fullmatch(base.host), _ICLOUD.fullmatch(target.host)
    return target.host == base.host or bool(ours and theirs and ours[1] == theirs[1])


def _resources(url: httpx.URL, response: httpx.Response) -> list[Resource]:
    status = response.status_code
    if status == 401:
        remedy = "Use an app-specific password" if _ICLOUD.fullmatch(url.host) else "Check them"
        raise Problem(
            f"{url.host} does not accept the username and password. "
            f"{remedy}, and add the source again."
        )
    if status == 429 or (response.is_server_error and status != 501):
        raise api.failed(response)
    if status != 207:
        raise (Gone if status in {403, 404, 410} else NotServed)(
            f"{url.host} serves no CalDAV at this address (HTTP {status}). "
            "Copy the CalDAV address from your calendar's settings."
        )
    try:
        root = fromstring(_NOT_XML.sub("", response.text).lstrip())
    except (ParseError, DefusedXmlException):
        root = None
    if root is None or root.tag != "{DAV:}multistatus":
        raise Problem(f"The answer from {url.host} is garbled. Try again later.")
    resources = [Resource(url, found) for found in root.findall("d:response", NAMESPACES)]
    if any(resource.status >= 500 for resource in resources):
        raise incomplete(url)
    return resources


def _status(element: Element) -> int:
    match = re.search(r" (\d{3})\b", element.findtext("d:status", "", NAMESPACES))
    return int(match[1]) if match else 200


def incomplete(url: httpx.URL) -> Problem:
    return Problem(f"{url.host} sent only a part of what it holds. Try again later.")
