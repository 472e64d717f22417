"""A busy day and an idle one, lived with a stand-in for the twin's worker."""

import random
from datetime import timedelta

from crosspoll_events.frames import FrameBuilt
from crosspoll_events.spending import ModelAttempt
from crosspoll_events.twin import InferenceEnded, InferenceRequested
from crosspoll_predictor.twin.changes import changes_in
from tests.support.calendars import calendar, meeting
from tests.unit.collector.samples import at
from tests.unit.days.life import Life, invited, reviews, said

WITH_A_MODEL = {"prediction.model": "claude-haiku", "collection.calendar_sync_interval_sec": "300"}
ANSWERED = ModelAttempt(model="anthropic:claude-haiku-5-5", hosted=True, outcome="ok")


def silent_twin(job, now):
    return InferenceEnded(request_id=job.request.request_id, attempts=(ANSWERED,))


def calls(life):
    return life.simulation.events(InferenceRequested)


def busy_day(seed):
    """Eight meetings, one added and one moved, two journeys, 60 messages and 20 activities."""
    rng = random.Random(seed)
    starts = sorted(rng.sample([at("09:00") + n * timedelta(minutes=30) for n in range(18)], 9))

    def agenda(times):
        entries = (meeting(f"Meeting {n}", t, *invited("ACCEPTED")) for n, t in enumerate(times))
        return calendar(*entries)

    def any_time():
        return at("08:00") + timedelta(minutes=rng.randrange(13 * 60))

    def crossing(event, place):
        return lambda: life.push({"type": "location", "event": event, "place": place})

    files = {"a.ics": agenda(starts[:8]), "todo.txt": b"Pay due:2026-06-01\n", "hub": reviews(1)}
    life = Life(files, settings=WITH_A_MODEL, twin=silent_twin)
    moved = [*starts[:7], starts[7] + timedelta(minutes=15), starts[8]]
    happenings = [
        (at("00:01"), crossing("enter", "home")),
        (at("08:10"), crossing("leave", "home")),
        (at("08:45"), crossing("enter", "office")),
        (at("10:05"), lambda: life.save("a.ics", agenda(starts))),
        (at("11:20"), lambda: life.save("a.ics", agenda(moved))),
        (at("13:40"), lambda: life.save("hub", reviews(1, 2, 3))),
        (at("18:20"), crossing("leave", "office")),
        (at("19:00"), crossing("enter", "home")),
        *((any_time(), lambda n=n: life.push(said(f"A note on item {n}."))) for n in range(60)),
        *((any_time(), lambda n=n: life.did(f"chore {n % 5}")) for n in range(20)),
    ]
    for time, happen in sorted(happenings, key=lambda happening: happening[0]):
        life.simulation.run_until(time)
        happen()
    return life.until("2026-06-02 00:00")


def longest_waits(life):
    """In minutes, from a pressing change and from a small one to the call that covered it."""
    asked = {change: call.time for call in calls(life) for change in call.data.changes}
    first_seen = {}
    for built in life.simulation.events(FrameBuilt):
        if at("08:00") <= built.time < at("22:00"):  # The twin is not asked in quiet hours.
            for change, pressing in changes_in(built.data.frame).items():
                first_seen.setdefault(change, (built.time, pressing))
    waits = {True: [0.0], False: [0.0]}
    for change, (seen, pressing) in first_seen.items():
        # One that had left the frame by then is not named in the call that follows it.
        following = next((call.time for call in calls(life) if call.time >= seen), at("23:59"))
        waits[pressing].append((asked.get(change, following) - seen) / timedelta(minutes=1))
    return max(waits[True]), max(waits[False])
