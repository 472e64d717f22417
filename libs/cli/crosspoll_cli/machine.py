"""Facts about the machine that a command runs on."""

import warnings

import tzlocal

from crosspoll_events.settings_text import zone_name


def local_zone() -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            return zone_name(tzlocal.get_localzone_name() or "UTC")
    except (LookupError, OSError, ValueError):
        return "UTC"
