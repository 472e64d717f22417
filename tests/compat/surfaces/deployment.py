"""What an installation relies on: options, entry points, subjects and applied migrations."""

import hashlib
import tomllib
from pathlib import Path

from crosspoll_common.config import PREFIX, Config
from crosspoll_events import settings_text
from crosspoll_events.ceilings import BOUNDED
from crosspoll_events.subjects import delivery_subject, event_subject
from crosspoll_llm.settings import ProviderSettings
from crosspoll_outside.settings import OutsideSettings
from tests.compat.promises import Promise


def promises():
    checkout = Path(settings_text.__file__).parents[3]
    yield from (Promise("variable", f"{PREFIX}{name.upper()}") for name in Config.model_fields)
    for settings in (ProviderSettings, OutsideSettings):
        yield from (Promise("variable", name.upper()) for name in settings.model_fields)
    yield from (Promise("setting", key) for key in settings_text.known_keys())
    yield from (Promise("setting", key, "has a ceiling") for key in BOUNDED)
    project = tomllib.loads((checkout / "pyproject.toml").read_text("utf-8"))["project"]
    for group, entries in project["entry-points"].items():
        yield from (Promise("entry point", group, name) for name in entries)
    yield Promise("subject", event_subject("ada", "card_seen"))
    yield Promise("subject", delivery_subject("ada", "phone"))
    yield from migrations_in(checkout)


def migrations_in(checkout):
    """A database that has applied one never reads it again, so an edit would not reach it."""
    for top in ("libs", "services"):
        for path in checkout.glob(f"{top}/*/*/migrations/*.sql"):
            digest = hashlib.sha256(path.read_text("utf-8").encode()).hexdigest()[:16]
            yield Promise("migration", f"{path.parents[1].name}/{path.name}", digest)
