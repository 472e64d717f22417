from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.experience import ExperienceChanged, SkillsChanged

EXPERIENCE = Table("experience", ("record",), Retention.PATTERNS)
SKILLS = Table("skills", ("listed",), Retention.PATTERNS)
TABLES = (EXPERIENCE, SKILLS)


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case ExperienceChanged():
            yield EXPERIENCE.put("latest", record=data.record)
        case SkillsChanged():
            yield SKILLS.put("latest", listed=data)
