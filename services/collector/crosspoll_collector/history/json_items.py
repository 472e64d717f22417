"""JSON an item at a time. Parsed whole, an export would take many times its size in memory."""

import json
import re
from collections.abc import Iterator

from crosspoll_collector.history.limits import MAX_ITEM_LENGTH, bad_line

_SPACE = re.compile(r"[ \t\r\n]*")


class Items:
    """The items of a top-level list; or an object's values, with the items in place of a list.

    Raises JSONDecodeError, at `line`, for damage, and Problem for an item that is too long.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._decoder = json.JSONDecoder()
        self._window = ""
        """All that the decoder is shown, so that no one item can fill the memory."""
        self._window_at = -MAX_ITEM_LENGTH

    def __iter__(self) -> Iterator[object]:
        if self._takes("{"):
            for _ in self._until("}"):
                self._value()
                self._expect(":")
                yield from self._items()
        else:
            yield from self._items()
        if self._skip_space() < len(self._text):
            raise json.JSONDecodeError("Extra data", "", 0)

    @property
    def line(self) -> int:
        """How far it has read."""
        return self._text.count("\n", 0, self._at) + 1

    def _items(self) -> Iterator[object]:
        if self._takes("["):
            yield from (self._value() for _ in self._until("]"))
        else:
            yield self._value()

    def _until(self, closer: str) -> Iterator[None]:
        while not self._takes(closer):
            yield
            if not self._takes(","):
                self._expect(closer)
                return

    def _value(self) -> object:
        if self._skip_space() - self._window_at >= MAX_ITEM_LENGTH:
            self._window_at = self._at
            self._window = self._text[self._at : self._at + 2 * MAX_ITEM_LENGTH]
        try:
            value, end = self._decoder.raw_decode(self._window, self._at - self._window_at)
        except json.JSONDecodeError as error:
            # An unfinished string is reported at its start, however far it runs.
            reached = len(self._window) if error.msg.startswith("Unterminated") else error.pos
            self._check_length(reached)
            self._at = self._window_at + error.pos
            raise
        self._check_length(end)
        self._at = self._window_at + end
        return value

    def _check_length(self, end: int) -> None:
        if self._window_at + end - self._at > MAX_ITEM_LENGTH:
            limit = MAX_ITEM_LENGTH // 2**20
            raise bad_line(self.line, f"an entry is over {limit} MB. Export the Timeline again.")

    def _takes(self, mark: str) -> bool:
        found = self._text.startswith(mark, self._skip_space())
        self._at += found
        return found

    def _expect(self, mark: str) -> None:
        if not self._takes(mark):
            raise json.JSONDecodeError(f"Expecting {mark!r}", "", 0)

    def _skip_space(self) -> int:
        if space := _SPACE.match(self._text, self._at):
            self._at = space.end()
        return self._at
