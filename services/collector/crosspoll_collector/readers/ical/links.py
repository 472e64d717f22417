"""Finds the link by which to join a meeting."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import parse_qs, urlsplit

from crosspoll_collector.readers.ical.blocks import Block
from crosspoll_collector.readers.text import one_line

_MAX_LENGTH = 2_000
_MAX_CANDIDATES = 50

_URL = re.compile(r"""https?://[^\s<>"'\\|\[\]]+""", re.I)
_PROPERTIES = (
    "CONFERENCE",
    "X-GOOGLE-CONFERENCE",
    "X-MICROSOFT-SKYPETEAMSMEETINGURL",
    "X-MICROSOFT-ONLINEMEETINGEXTERNALLINK",
)
# With paths, because invitations also link to the same hosts' help and download pages.
_MEETING = re.compile(
    r"""([\w-]+\.)*(
        zoom(gov)?\.(us|com)/(j|my|w|s|wc)/
      | meet\.google\.com/(?!tel/)\w
      | teams\.(microsoft\.(com|us)|live\.com|cloud\.microsoft)/(l/meetup-join|meet)/
      | webex\.com/(meet/|join/|wbxmjs/|[\w-]+/[je]\.php)
      | (meet\.jit\.si|8x8\.vc|whereby\.com|meet\.goto\.com|gotomeet\.me|meet\.lync\.com)/\w
      | (gotomeeting\.com|facetime\.apple\.com|v\.ringcentral\.com)/join
      | (chime\.aws|bluejeans\.com)/\d
      | (app\.slack\.com/huddle|join\.skype\.com|discord\.gg)/\w
    )""",
    re.I | re.X,
)
# Outlook's Safe Links and Google's redirects hide the real address in a parameter.
_WRAPPERS = {".safelinks.protection.outlook.com": "url", "www.google.com": "q"}


def join_link(block: Block) -> str:
    named = (url for name in _PROPERTIES for found in block.all(name) for url in _urls(found.text))
    written = (url for name in ("LOCATION", "DESCRIPTION") for url in _urls(block.text(name)))
    meetings = (url for url in written if _MEETING.match(url.partition("://")[2]))
    return next(named, "") or next(meetings, "") or next(_urls(block.text("URL")), "")


def _urls(text: str) -> Iterator[str]:
    for match in islice(_URL.finditer(text), _MAX_CANDIDATES):
        try:
            url = _unwrapped(match[0].replace("&amp;", "&").rstrip(".,;:!?)"))
            parts = urlsplit(url)
        except ValueError:
            continue
        # A link that is cut short or cleaned would lead somewhere else, so it is dropped whole.
        if parts.hostname and _URL.fullmatch(url) and one_line(url, _MAX_LENGTH) == url:
            yield parts.scheme + url[len(parts.scheme) :]


def _unwrapped(url: str) -> str:
    parts = urlsplit(url[: 4 * _MAX_LENGTH])
    for host, parameter in _WRAPPERS.items():
        if (parts.hostname or "").endswith(host):
            inner = parse_qs(parts.query).get(parameter, [""])[0]
            return inner if _URL.fullmatch(inner) else url
    return url
