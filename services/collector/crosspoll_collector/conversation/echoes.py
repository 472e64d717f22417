"""Recognises our own cards, which would otherwise come back as context and breed more."""

import re

from crosspoll_events.observations import OWN_MARK

# A chat may escape the brackets, embolden the word, or slip invisible characters in.
_MARKED = re.compile(rf"\[[^\w\[]{{0,8}}_*{OWN_MARK.strip('[]')}_*\W{{0,8}}\]", re.IGNORECASE)


def is_our_own(text: str) -> bool:
    return _MARKED.search(text) is not None
