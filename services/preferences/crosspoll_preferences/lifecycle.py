"""The confidence formula, and the status that follows from it."""

from crosspoll_events.preferences import Preference, PreferenceStatus

SHOWN_TIMES = 3
ACTIVE_FROM = 0.5
REJECTED_BELOW = 0.3


def confidence(confirmations: int, rejections: int) -> float:
    """Rejections weigh double, so that a bad pattern does not last."""
    return confirmations / max(1, confirmations + 2 * rejections)


def status(confirmations: int, rejections: int) -> PreferenceStatus:
    sure = confidence(confirmations, rejections)
    if confirmations + rejections >= SHOWN_TIMES and sure < REJECTED_BELOW:
        return "rejected"
    return "active" if confirmations >= SHOWN_TIMES and sure >= ACTIVE_FROM else "candidate"


def counted(preference: Preference, confirmations: int = 0, rejections: int = 0) -> Preference:
    """With that many more of each. Until it has been shown three times, its confidence is 0."""
    confirmations += preference.confirmations
    rejections += preference.rejections
    changes: dict[str, object] = {
        "confirmations": confirmations,
        "rejections": rejections,
        "observations": confirmations + rejections,
    }
    if not (preference.reviewed or preference.replaced_by):
        sure = confidence(confirmations, rejections) if confirmations >= SHOWN_TIMES else 0.0
        changes |= {"confidence": round(sure, 4), "status": status(confirmations, rejections)}
    return preference.model_copy(update=changes)


def reviewed(preference: Preference, *, approved: bool) -> Preference:
    verdict = {"status": "approved" if approved else "rejected", "confidence": float(approved)}
    return preference.model_copy(update=verdict | {"reviewed": True, "replaced_by": ""})


def replaced(preference: Preference, by: Preference) -> Preference:
    """An approval goes too: the person has since shown that they want otherwise."""
    ended = {"status": "rejected", "confidence": 0.0, "reviewed": False, "replaced_by": by.id}
    return preference.model_copy(update=ended)


def trimmed(preferences: dict[str, Preference], most: int) -> dict[str, Preference]:
    """What the person has ruled on is the last to go, and before that what is in force."""
    ranked = sorted(preferences.values(), key=lambda p: (p.reviewed, p.in_force, p.last_seen))
    dropped = {each.id for each in ranked[:-most]}
    return {key: each for key, each in preferences.items() if key not in dropped}
