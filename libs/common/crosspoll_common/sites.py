"""Which publishers are one and the same."""

from functools import cache

from publicsuffixlist import PublicSuffixList


def site_of(publisher: str) -> str:
    """Its registered domain: `news.example.co.uk` is `example.co.uk`. Any other name is itself."""
    name = publisher.strip().lower().rstrip(".")
    is_address = name.rpartition(".")[2].isdigit() or ":" in name
    return name if is_address else _suffixes().privatesuffix(name) or name


@cache
def _suffixes() -> PublicSuffixList:
    """With hosting services' own entries, so that two people's `github.io` pages are two sites."""
    return PublicSuffixList()
