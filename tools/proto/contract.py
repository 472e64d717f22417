"""The wire contract of a checkout: writing it, checking it and releasing it."""

from collections.abc import Sequence
from pathlib import Path

from crosspoll_common.errors import Problem
from crosspoll_events import Event
from crosspoll_events.cards import Delivery

from .buf import buf
from .catalogue import published_events, with_table
from .numbering import recorded_in
from .render import FOLDER, render
from .schema import messages_of


class Contract:
    def __init__(self, root: Path, events: Sequence[type[Event]] | None = None) -> None:
        self.root = root.resolve()
        self.events = published_events() if events is None else events
        self.folder = self.root / "proto"
        self.page = self.root / "docs" / "events.md"
        # A file rather than a tag, because a shallow clone or a source archive has no history.
        self.baseline = self.folder / "released.binpb"

    def write(self) -> list[Path]:
        """Bring the files up to date, and return those that changed."""
        changes = self._changes()
        for path, text in changes.items():
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, "utf-8")
        return list(changes)

    def check(self) -> None:
        self._checked_image()
        self._refuse_breaks()

    def release(self, *, allow_breaking: bool = False) -> None:
        image = self._checked_image()
        if not allow_breaking:
            self._refuse_breaks()
        self.baseline.write_bytes(image)

    def _changes(self) -> dict[Path, str | None]:
        """What each stale file should hold. None if it should not exist."""
        found = {path: path.read_text("utf-8") for path in (self.folder / FOLDER).glob("*.proto")}
        files = render(messages_of([*self.events, Delivery]), recorded_in(found.values()))
        wanted = {self.folder / name: text for name, text in files.items()}
        found[self.page] = self.page.read_text("utf-8")
        wanted[self.page] = with_table(found[self.page], self.events)
        paths = sorted(found | wanted)
        return {path: wanted.get(path) for path in paths if wanted.get(path) != found.get(path)}

    def _checked_image(self) -> bytes:
        if stale := self._changes():
            listing = "".join(f"  {path.relative_to(self.root)}\n" for path in stale)
            raise Problem(
                f"These files do not match the events:\n{listing}"
                "Run `make proto` and commit the result."
            )
        image = buf(self.folder, "build", "--exclude-source-info", "--output", "-")
        buf(self.folder, "lint")
        return image

    def _refuse_breaks(self) -> None:
        override = "`python -m tools.proto release --allow-breaking`"
        if not self.baseline.exists():
            raise Problem(
                f"{self.baseline.relative_to(self.root)} is missing, so breaks cannot be found. "
                f"Restore it, or start a new baseline with {override}."
            )
        advice = (
            "This breaks readers of the last release. Add a new field or event instead (see "
            f"docs/events.md). If no log or client depends on that release, run {override}."
        )
        buf(self.folder, "breaking", "--against", self.baseline, advice=advice)
