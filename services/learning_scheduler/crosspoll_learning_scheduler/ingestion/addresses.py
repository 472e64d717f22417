"""Which addresses are the same page."""

import re
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

_TRACKING = re.compile(
    r"(?:(?:utm|mtm|pk|hsa|at|ns)_\w+|(?:fb|g|d|ms|y|tw|tt)clid|[gw]braid|mc_[ce]id|igshid|mkt_tok"
    r"|_hs(?:enc|mi)|_g[al]|ref_src|cmpid|[no]cid|smid|srsltid|guccounter|guce_\w+)(?:=|$)",
    re.IGNORECASE,
)


def without_tracking(url: str) -> str:
    """The address to read and to cite. All else in it is left as the site wrote it."""
    rest, mark, fragment = url.partition("#")
    path, _, query = rest.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    return f"{path}{'?' * bool(kept)}{kept}{mark}{fragment}"


def canonical(url: str) -> str:
    """One spelling of all that lead to a page. It names the page, and is not for fetching."""
    parts = urlsplit(without_tracking(url))
    host = re.sub(r"^www\.|\.?(?::80|:443)?$", "", parts.netloc.lower())
    path = re.sub(r"/(?:index\.html?)?$", "", quote(unquote(parts.path)))
    query = urlencode(sorted(parse_qsl(parts.query, keep_blank_values=True)))
    return f"{host}{path}?{query}" if query else f"{host}{path}"


def is_same_server(url: str, other: str) -> bool:
    return urlsplit(url).netloc.lower() == urlsplit(other).netloc.lower()
