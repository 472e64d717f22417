"""The frames, kept so that a card can be explained."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.frames import FrameBuilt

FRAMES = Table("frames", ("frame", "time_block", "location_label", "topics"), Retention.CONTEXT)


def project(event: Envelope) -> Iterator[Change]:
    if isinstance(event.data, FrameBuilt):
        frame = event.data.frame
        yield FRAMES.put(
            frame.id,
            frame=frame,
            time_block=frame.temporal.time_block,
            location_label=frame.location.label,
            topics=frame.conversation.active_topics,
        )
