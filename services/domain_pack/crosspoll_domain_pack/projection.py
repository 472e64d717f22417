"""One row for each range that was stated, with what became of it."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.markets import RangesScored, RangesStated

RANGES = Table("price_ranges", ("stated", "outcome"), Retention.FEEDBACK)


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case RangesStated():
            yield from (RANGES.put(stated.id, stated=stated) for stated in data.ranges)
        case RangesScored():
            yield from (RANGES.patch(each.range_id, outcome=each) for each in data.outcomes)
