"""Tells of an error in a way that is safe to log."""

from pathlib import PurePath
from traceback import walk_tb

from crosspoll_events.envelope import UnreadableEvent


def describe(error: BaseException, within: str = "crosspoll_") -> str:
    """What went wrong, and where in the modules whose names start with `within`.

    Not the message, which may quote someone's text.
    """
    if isinstance(error, UnreadableEvent):
        return f"unreadable: {error}"
    frames = list(walk_tb(error.__traceback__))
    if not frames:
        return type(error).__name__
    inside = [
        (frame, line)
        for frame, line in frames
        # Every NATS request ends in our client's `request`, which would say nothing about which.
        if frame.f_globals.get("__name__", "").startswith(within)
        and frame.f_code.co_name != "request"
    ]
    frame, line = (inside or frames)[-1]
    place = PurePath(frame.f_code.co_filename)
    return f"{type(error).__name__} at {place.parent.name}/{place.name}:{line}"
