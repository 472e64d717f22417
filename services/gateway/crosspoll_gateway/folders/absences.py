"""Whether a file that a survey did not find was deleted, or is only out of sight."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from crosspoll_common.folders import Survey, printable

KEPT = "No document was removed."
REMEDY = "If it is meant to be, use `crosspoll knowledge remove`."


@dataclass
class Absences:
    survey: Survey
    inodes: Mapping[str, int]
    """Of each folder, when it last held a document."""

    @cached_property
    def occupied(self) -> dict[str, int]:
        """The inodes of the folders that have a document somewhere in them."""
        parents = {file.rpartition("/")[0] or "/" for file in self.survey.files}
        above = {str(folder) for each in parents for folder in PurePosixPath(each).parents}
        folders = self.survey.folders
        return {path: folders[path].inode for path in parents | above if path in folders}

    @property
    def problems(self) -> set[str]:
        return {self._closed(folder) for folder in self.survey.closed}

    def doubt(self, path: str, held_since: datetime) -> str:
        """Why its document must stay. Empty if the file is surely gone."""
        for place in map(str, (PurePosixPath(path), *PurePosixPath(path).parents)):
            if place in self.survey.closed:
                return self._closed(place)
            if place in self.survey.links:
                return f"{printable(place)} is now a link, which is not followed. {KEPT}"
            if place in self.survey.folders:
                if place in self.occupied or self._was_emptied(place, held_since):
                    return ""
                return f"{printable(place)} is empty, as if a disk were unmounted. {KEPT} {REMEDY}"
        return ""

    def _was_emptied(self, folder: str, held_since: datetime) -> bool:
        """Under a disk lies another folder, which has not been touched since it was mounted."""
        inode, modified_ns = self.survey.folders[folder]
        if folder in self.inodes:
            return self.inodes[folder] == inode
        return modified_ns / 1e9 >= held_since.timestamp()

    def _closed(self, folder: str) -> str:
        return f"{printable(folder)} cannot be read: {self.survey.closed[folder]}. {KEPT}"
