"""Searches, news, pages and market data, within what each outside service allows."""

from crosspoll_outside.extraction import page_from_html
from crosspoll_outside.failures import OverAllowance, json_of
from crosspoll_outside.outside import Outside
from crosspoll_outside.pages import Fetched, Page
from crosspoll_outside.searches import SearchService
from crosspoll_outside.settings import OutsideSettings

__all__ = [
    "Fetched",
    "Outside",
    "OutsideSettings",
    "OverAllowance",
    "Page",
    "SearchService",
    "json_of",
    "page_from_html",
]
