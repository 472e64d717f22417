"""A parked user's events wait in the log itself, until an operator retries or skips the bad one."""

from crosspoll_common.batch import STANDING_AFTER
from crosspoll_common.log import EventLog
from crosspoll_common.records import Record
from crosspoll_common.rules import Rules, S
from crosspoll_common.users import User
from crosspoll_events.accounts import UserAdded, UserErased
from crosspoll_events.envelope import UnreadableEvent
from crosspoll_events.runtime import (
    EventParked,
    HistoryExpired,
    ParkedEventRetried,
    ParkedEventSkipped,
    StateSaved,
)
from crosspoll_events.subjects import event_filter

_RELEASES = frozenset({ParkedEventRetried.name, ParkedEventSkipped.name})


def inputs_of(rules: Rules[S]) -> set[str]:
    kinds = {*rules.consumes, *STANDING_AFTER}
    return {kind.name for kind in kinds} | {HistoryExpired.name, *_RELEASES}


def outputs_of(rules: Rules[S]) -> set[str]:
    return {kind.name for kind in rules.emits} | {EventParked.name, StateSaved.name}


def goes_straight_through(user: User[S], record: Record) -> bool:
    return user.parked is None and user.standing != "erased" and record.type not in _RELEASES


async def let_through(
    log: EventLog, rules: Rules[S], user: User[S], record: Record
) -> list[Record] | None:
    """What to handle on meeting `record`: itself, the backlog that it unparks, or nothing."""
    if goes_straight_through(user, record) or record.type == UserErased.name:
        return [record]
    if user.standing == "erased":
        return [record] if record.type == UserAdded.name else None
    if record.type not in _RELEASES:
        return None
    try:
        release = record.event().data
    except UnreadableEvent:
        return None
    assert isinstance(release, ParkedEventRetried | ParkedEventSkipped)
    if not user.parked or (release.service, release.sequence) != (rules.name, user.parked.sequence):
        return None
    user.parked = None
    after = release.sequence - isinstance(release, ParkedEventRetried)
    wanted = inputs_of(rules) - _RELEASES
    return [
        waiting
        async for records in log.read([event_filter(user=user.id)], after, record.sequence)
        for waiting in records
        if waiting.type in wanted
    ]
