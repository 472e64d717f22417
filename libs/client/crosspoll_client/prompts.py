"""The person's own versions of the analyst's prompts."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, Field

from crosspoll_client.fields import Request, plain
from crosspoll_client.transport import Transport, segment
from crosspoll_events.model import Model
from crosspoll_events.prompts import LONGEST_GUIDANCE, PromptName, PromptStatus


def _guidance(text: str) -> str:
    if not (guidance := plain(text)):
        raise ValueError("it is blank")
    return guidance


class NewPromptVersion(Request):
    guidance: Annotated[str, Field(max_length=LONGEST_GUIDANCE), AfterValidator(_guidance)]
    """It opens the model's instructions. Fixed terms always follow it."""


class PromptVersion(Model):
    id: str
    prompt_name: PromptName
    version: int
    guidance: str
    status: PromptStatus
    reason: str = ""
    """How it came by its status."""
    author: Literal["built_in", "model", "person"]
    time: AwareDatetime | None = None
    against: int | None = None
    """The version that its latest trial was against. The counts are of that trial."""
    test_count: int = 0
    win_count: int = 0
    tie_count: int = 0
    win_rate: float | None = None
    """Of all its tests, ties included."""


class PromptPassage(Model):
    change: Literal["same", "removed", "added"]
    text: str


class PromptComparison(Model):
    old: PromptVersion
    new: PromptVersion
    passages: tuple[PromptPassage, ...]
    """The two texts merged, word by word."""


class PromptsApi(Transport):
    def prompt_versions(self, name: str | None = None) -> list[PromptVersion]:
        """By prompt, newest first."""
        found = self.call("GET", _path(name) if name else _path())
        return [PromptVersion.model_validate(each) for each in found]

    def prompt_version(self, name: str, version: int) -> PromptVersion:
        return self._version("GET", _path(name, version))

    def compare_prompts(self, name: str, version: int, old: int | None = None) -> PromptComparison:
        """Without `old`: with the version in use or, for that one, the built-in one."""
        found = self.call("GET", _path(name, version, "comparison"), params={"old": old})
        return PromptComparison.model_validate(found)

    def edit_prompt(self, name: str, guidance: str) -> PromptVersion:
        """Adds a draft, which changes no answer until it is promoted."""
        return self._version("POST", _path(name), json={"guidance": guidance})

    def try_prompt(self, name: str, version: int) -> PromptVersion:
        """It is tested in the next run of the task `prompts`."""
        return self._version("POST", _path(name, version, "trial"))

    def promote_prompt(self, name: str, version: int) -> PromptVersion:
        return self._version("POST", _path(name, version, "promotion"))

    def roll_back_prompt(self, name: str) -> PromptVersion:
        """Returns the version that is then in use."""
        return self._version("POST", _path(name, "rollback"))

    def _version(self, method: str, path: str, **options: Any) -> PromptVersion:
        return PromptVersion.model_validate(self.call(method, path, **options))


def _path(*parts: object) -> str:
    return "/".join(["/learning/prompts", *(segment(str(part)) for part in parts)])
