from urllib.parse import urlsplit


def base_address(text: str, example: str = "http://127.0.0.1:8080") -> str:
    """A service's address as an operator wrote it. It may be shown, so it may hold no key."""
    try:
        url = urlsplit(text.strip())
        sound = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        sound = False
    if not sound or url.username or url.password or url.query or url.fragment:
        raise ValueError(f"write an address such as {example}, with no key in it")
    return url.geturl().rstrip("/")
