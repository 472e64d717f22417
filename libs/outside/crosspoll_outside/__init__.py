"""Searches, news, pages and market data, within what each outside service allows."""
