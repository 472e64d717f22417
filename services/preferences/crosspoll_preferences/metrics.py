"""What is learned of people's ways, and how far plugins are trusted."""

from prometheus_client import Counter

from crosspoll_events.autonomy import AutonomyDecided
from crosspoll_events.envelope import Envelope
from crosspoll_events.preferences import PreferenceLearned, PreferenceRetired

CHANGES = Counter("crosspoll_preference_changes", "To tastes and workflows.", ["outcome"])
DECISIONS = Counter("crosspoll_autonomy_decisions", "Answers to a plugin's asking.", ["level"])


def observe(event: Envelope) -> None:
    match data := event.data:
        case PreferenceLearned():
            CHANGES.labels("learned").inc()
        case PreferenceRetired():
            CHANGES.labels("retired").inc()
        case AutonomyDecided():
            DECISIONS.labels(data.level).inc()
