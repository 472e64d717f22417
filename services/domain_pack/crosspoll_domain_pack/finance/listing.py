"""The operator's list of companies: a file, or an address whose answer is cached."""

import asyncio
import csv
import hashlib
import json
import os
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import dropwhile
from pathlib import Path
from typing import Any

import httpx
from platformdirs import user_cache_path

from crosspoll_common.errors import Problem
from crosspoll_common.web import Web
from crosspoll_domain_pack.files import as_text, read_bytes
from crosspoll_domain_pack.markets import Company

FRESH_SECONDS = 7 * 86_400
DOWNLOAD_SECONDS = 10
MOST_MEGABYTES = 16
LONGEST_CELL = 200

_COLUMNS = {
    "ticker": ("ticker", "symbol"),
    "name": ("name", "title", "company", "company name", "security name"),
    "cik": ("cik", "cik_str"),
}
_HEADING = re.compile(r'(?:^|[,;\t|])[ "]*(?:ticker|symbol)[ "]*(?:$|[,;\t|])', re.IGNORECASE)


async def load_companies(source: str, contact: str = "") -> list[Company]:
    """An old copy serves when the address does not answer. The SEC wants a `contact`."""
    if not source.lower().startswith(("http://", "https://")):
        return await asyncio.to_thread(_read, Path(source))
    folder = Path(os.environ.get("CROSSPOLL_CACHE") or user_cache_path("crosspoll"))
    copy = folder / "companies" / hashlib.sha256(source.encode()).hexdigest()[:16]
    age = await asyncio.to_thread(_age, copy)
    if age is None or age > FRESH_SECONDS:
        try:
            content = await _download(source, contact)
            return await asyncio.to_thread(_keep, content, copy)
        except Problem:
            if age is None:
                raise
    return await asyncio.to_thread(_read, copy)


def parse_companies(content: bytes) -> list[Company]:
    """Either of the SEC's JSON files, or CSV with a heading."""
    companies = []
    with suppress(ValueError, TypeError, AttributeError, KeyError, RecursionError, csv.Error):
        companies = [each for row in _rows(as_text(content).strip()) if (each := _company(row))]
    if not companies:
        raise Problem(
            "It is no list of companies. Give the SEC's company_tickers.json, "
            "or CSV with the columns ticker and name."
        )
    return companies


def _rows(text: str) -> Iterable[Mapping[str, Any]]:
    if text.startswith(("{", "[")):
        match json.loads(text):
            case {"fields": fields, "data": rows}:
                return (dict(zip(fields, row, strict=False)) for row in rows)
            case found:
                return found if isinstance(found, list) else list(found.values())
    from_heading = dropwhile(lambda line: not _HEADING.search(line), text.splitlines())
    lines = [f"{line}\n" for line in from_heading] or [""]
    return csv.DictReader(lines, delimiter=max(",;\t|", key=lines[0].count), skipinitialspace=True)


def _company(row: Mapping[str, Any]) -> Company | None:
    cells = {str(key).strip().lower(): str(value or "").strip() for key, value in row.items()}
    ticker, name, cik = (
        next((cells[column][:LONGEST_CELL] for column in columns if column in cells), "")
        for columns in _COLUMNS.values()
    )
    return Company(int(cik) if cik.isdecimal() else 0, ticker, name) if ticker and name else None


def _read(path: Path) -> list[Company]:
    content = read_bytes(path.expanduser(), MOST_MEGABYTES)
    try:
        return parse_companies(content)
    except Problem as problem:
        raise Problem(f"{path}: {problem}") from None


def _age(copy: Path) -> float | None:
    copy = copy.expanduser()
    return time.time() - copy.stat().st_mtime if copy.is_file() else None


def _keep(content: bytes, copy: Path) -> list[Company]:
    companies, copy = parse_companies(content), copy.expanduser()
    with suppress(OSError):  # A cache that cannot be written only costs another download.
        copy.parent.mkdir(parents=True, exist_ok=True)
        draft = copy.with_suffix(f".{os.getpid()}")
        draft.write_bytes(content)
        draft.replace(copy)
    return companies


async def _download(url: str, contact: str) -> bytes:
    web, headers = Web(), {"User-Agent": f"crosspoll {contact}".strip()}
    try:
        async with asyncio.timeout(DOWNLOAD_SECONDS):
            client = web.client(allow_private=True)
            response = await client.get(url, headers=headers, follow_redirects=True)
    except (TimeoutError, httpx.HTTPError, httpx.InvalidURL):
        raise Problem("The list of companies did not arrive. Check its address.") from None
    finally:
        await web.aclose()
    if not response.is_success:
        raise Problem(
            f"{response.url.host} answered {response.status_code} for the list of companies. "
            "Check the address. The SEC wants a name and an email in CROSSPOLL_SEC_CONTACT."
        )
    return response.content
