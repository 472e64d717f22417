"""Rules about the sources themselves."""

from collections.abc import Iterator
from datetime import timedelta

from crosspoll_events.frames import ContextFrame
from crosspoll_events.settings import Settings
from crosspoll_predictor.candidates import Candidate

USEFUL_FOR = timedelta(days=3)


def source_broken(frame: ContextFrame, _: Settings) -> Iterator[Candidate]:
    for source in frame.observations:
        if source.broken_at:
            yield Candidate(
                key=f"{source.source_id}:{source.broken_at.timestamp():.0f}",
                topic=f"source:{source.source_id}",
                not_before=source.broken_at,
                expires_at=source.broken_at + USEFUL_FOR,
                title=f"{source.label} cannot be read",
                text=(
                    f"{source.label} cannot be read. {source.problem} "
                    "Until it can, reminders follow its last good copy."
                ),
                reasoning="It failed several times running.",
                based_on=("sources",),
                merge_key="sources",
            )
