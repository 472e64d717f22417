"""What past cases have taught, and the skills that were distilled from them."""

from pydantic import AwareDatetime

from crosspoll_client.transport import Transport, segment
from crosspoll_events.experience import Skill, TrackRecord


class Experience(TrackRecord):
    updated_at: AwareDatetime | None = None
    steers: bool
    """The setting `learning.steer`."""
    chain: tuple[str, ...]
    """The order in which a new case would try your models."""


class ExperienceApi(Transport):
    def experience(self) -> Experience:
        return Experience.model_validate(self.call("GET", "/learning/experience"))

    def reset_experience(self) -> None:
        """Earlier cases count no longer, and every skill goes. The cases themselves stay."""
        self.call("DELETE", "/learning/experience")

    def skills(self) -> list[Skill]:
        return [Skill.model_validate(each) for each in self.call("GET", "/learning/skills")]

    def skill(self, skill_id: str) -> Skill:
        return Skill.model_validate(self.call("GET", _path(skill_id)))

    def retire_skill(self, skill_id: str) -> Skill:
        return Skill.model_validate(self.call("POST", f"{_path(skill_id)}/retire"))

    def restore_skill(self, skill_id: str) -> Skill:
        return Skill.model_validate(self.call("POST", f"{_path(skill_id)}/restore"))


def _path(skill_id: str) -> str:
    return f"/learning/skills/{segment(skill_id)}"
