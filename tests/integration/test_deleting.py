"""What the deletion sweep reads, and what a reset gives it to erase."""

from crosspoll_common import clock
from crosspoll_events.cases import CaseRated
from crosspoll_events.preferences import CorrectionsDropped, Hook, HooksReported
from crosspoll_gateway import deletion, intel, retention
from crosspoll_gateway.access import Caller
from crosspoll_gateway.parts import Index
from crosspoll_preferences import wiring as preferences
from tests.support.servers import logged, running, tell


async def test_a_persons_events_are_read_once_however_many_sweeps_follow(resources):
    log, parts = resources.log, Index().of("ann")
    for case_id in "abc":
        await tell(resources, "ann", CaseRated(case_id=case_id, rating=1))
    first = await parts.catch_up(log)
    await tell(resources, "ann", CaseRated(case_id="a", rating=2))
    assert 0 < await parts.catch_up(log) < first / 2

    await parts.erase(log, "case:a", before=await log.last_sequence() + 1)
    assert [each.data.case_id for each in await logged(resources, CaseRated)] == ["b", "c"]


async def test_a_reset_erases_corrected_texts_but_not_those_reported_anew(resources, monkeypatch):
    monkeypatch.setattr(retention, "SERVICES", ["preferences"])
    caller = Caller("ann", False, resources)

    async def correct(key, plugin):
        about = {"event": "correction", "command": "draft", "time": clock.now()}
        hook = Hook(id=key, plugin=plugin, original="Hi", edited=f"Dear {key}", **about)
        await intel.tell(caller, HooksReported(hooks=[hook]))

    async with preferences.service(resources) as service, running(service, resources):
        for key, plugin in (("a", "mail"), ("b", "mail"), ("c", "crm")):
            await correct(key, plugin)
        await intel.reset(caller, "mail")
        await correct("b", "mail")
        assert await deletion.sweep(resources)

    kept = [each.data.hooks[0].id for each in await logged(resources, HooksReported)]
    rows = await resources.postgres.fetch("SELECT id FROM preferences.hooks ORDER BY time")
    assert kept == [row["id"] for row in rows] == ["c", "b"]
    assert not await logged(resources, CorrectionsDropped)
