"""One page, read directly or by Jina Reader."""

import ipaddress
import re
from urllib.parse import quote, urlsplit

import httpx

from crosspoll_common.errors import Problem
from crosspoll_common.web import MAX_REDIRECTS, is_public
from crosspoll_outside.extraction import decoded, page_from_html
from crosspoll_outside.failures import json_of, unreadable
from crosspoll_outside.pages import Fetched, Page, page, publisher_of
from crosspoll_outside.settings import OutsideSettings

MAX_TEXT = 200_000
_HTML = ("text/html", "application/xhtml+xml", "")
_HARMLESS_WARNING = re.compile(r"cached snapshot|iframe|shadow DOM|not yet fully loaded", re.I)
_LINK = re.compile(r"(!?)\[([^\[\]]{0,500})\]\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}\)")


def site_of(url: str) -> str:
    if site := publisher_of(url):
        return site
    raise Problem(
        "That is no web address. Give a URL that starts https://, with no password in it."
    )


async def download(http: httpx.AsyncClient, url: str) -> Fetched:
    site = site_of(url)
    try:
        response = await http.get(url, follow_redirects=True)
    except httpx.TooManyRedirects:
        raise Problem(f"{site} redirects more than {MAX_REDIRECTS} times. Check the URL.") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError):
        raise Problem(
            f"The address at {site}, or where it leads, is malformed. Check it."
        ) from None
    if not response.is_success:
        raise Problem(f"{site} answered {response.status_code}. {_remedy(response.status_code)}")
    kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    return Fetched(str(response.url), kind, response.content, response.charset_encoding)


def page_in(fetched: Fetched) -> Page:
    site = site_of(fetched.url)
    if fetched.content_type in _HTML and not fetched.content.startswith(b"%PDF"):
        found = page_from_html(fetched.content, fetched.url, fetched.charset)
    elif fetched.content_type in ("text/plain", "text/markdown"):
        found = page("", fetched.url, decoded(fetched.content[: 4 * MAX_TEXT], fetched.charset))
    else:
        raise Problem(
            f"What {site} sent is not a web page. If it is a PDF, use `crosspoll knowledge add`."
        )
    if not found.text:
        raise Problem(
            f"The page at {site} has no text without its scripts. Jina Reader can run them: "
            "add jina to research.outside."
        )
    return found.model_copy(update={"text": found.text[:MAX_TEXT]})


async def jina(http: httpx.AsyncClient, settings: OutsideSettings, url: str) -> Page:
    site, headers = site_of(url), {"Accept": "application/json"}
    if key := settings.jina_api_key.get_secret_value():
        headers["Authorization"] = f"Bearer {key}"
    target = quote(url.partition("#")[0], safe="%/:?=&+,;@")
    response = await http.get(f"{settings.crosspoll_jina_url}/{target}", headers=headers)
    failed = Problem(f"Jina Reader could not read the page at {site}. Open it in a browser.")
    if response.status_code in (400, 422, 451):
        raise failed
    body = json_of("jina", response)
    data = body.get("data", body)
    if not isinstance(data, dict) or not isinstance(content := data.get("content"), str):
        raise unreadable("jina")
    # A page that failed looks like any other, but for this.
    warnings = str(data.get("warning") or "").splitlines()
    if not content.strip() or not all(map(_HARMLESS_WARNING.search, warnings)):
        raise failed
    text = _LINK.sub(lambda link: "" if link[1] else link[2], content[:MAX_TEXT])
    return page(str(data.get("title") or ""), url, text, data.get("publishedTime"))


def is_local(url: str) -> bool:
    """By its look alone. Jina could not reach it, and is not to be told of it."""
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        return not is_public(str(ipaddress.ip_address(host)))
    except ValueError:
        return "." not in host or host.endswith((".local", ".localhost", ".internal", ".lan"))


def _remedy(status: int) -> str:
    if status in (401, 402, 403, 451):
        return "It wants a sign-in, or a browser. Save the page from yours, and add the file."
    return "Try again later." if status == 429 or status >= 500 else "Check the URL."
