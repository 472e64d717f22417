"""The frames, kept so that a card can be explained, and when each source was last read."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.frames import FrameBuilt
from crosspoll_events.places import VisitsImported
from crosspoll_events.sources import SourceFailed, SourceFoundUnchanged, SourceRead, SourceRemoved

FRAMES = Table("frames", ("frame", "time_block", "location_label", "topics"), Retention.CONTEXT)
GOOD_READS = Table("good_reads", ("failing", "removed"), Retention.CONTEXT)
VISITS = Table("visits", (), Retention.CONTEXT)
"""Their ids alone, so that importing one again changes nothing."""


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case FrameBuilt(frame=frame):
            yield FRAMES.put(
                frame.id,
                frame=frame,
                time_block=frame.temporal.time_block,
                location_label=frame.location.label,
                topics=frame.conversation.active_topics,
            )
        case SourceRead() | SourceFoundUnchanged():
            yield GOOD_READS.put(data.source_id)
        case VisitsImported():
            yield from (VISITS.put(visit.id) for visit in data.visits)
        case SourceFailed():
            yield GOOD_READS.patch(data.source_id, failing=True)
        case SourceRemoved():
            yield GOOD_READS.patch(data.source_id, removed=True)
