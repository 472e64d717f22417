"""A run happens once, across restarts and replicas, on real servers."""

from dataclasses import replace
from datetime import timedelta

from crosspoll_common import clock, operations
from crosspoll_common.service import Service, Worker
from crosspoll_events.cases import CaseAnswered
from crosspoll_events.learning import LearningEnded, LearningStarted
from crosspoll_events.scheduling import LearningPlanned, SafeguardsRead
from crosspoll_learning_scheduler.rules import RULES
from tests.support.cases import ROUTE
from tests.support.servers import eventually, logged, running, tell


def scheduler(resources, instance):
    async def quiet(user, job):
        return SafeguardsRead(cpu_percent=0)

    config = resources.config.model_copy(update={"instance": instance})
    return running(Service(RULES, worker=Worker(quiet, 60)), replace(resources, config=config))


async def test_an_overdue_task_runs_once_across_restarts_and_replicas(resources, monkeypatch):
    real_now = clock.now
    async with scheduler(resources, "one"):
        await tell(resources, "ana", CaseAnswered(case_id="c", route=ROUTE))
        [planned] = await eventually(lambda: logged(resources, LearningPlanned))

    later = planned.data.tasks[0].due_at - real_now() + timedelta(seconds=1)
    monkeypatch.setattr(clock, "now", lambda: real_now() + later)
    async with scheduler(resources, "one"), scheduler(resources, "two"):
        [started] = await eventually(lambda: logged(resources, LearningStarted))

    ended = LearningEnded(run_id=started.data.run_id, task="patterns", changes=("Found one.",))
    await tell(resources, "ana", ended)
    async with scheduler(resources, "three"):
        done = "SELECT changes FROM learning_scheduler.learning_runs_v1 WHERE status = 'done'"
        assert await eventually(lambda: resources.postgres.fetchval(done)) == ["Found one."]
        *_, report = [each async for each in operations.verify(RULES, resources)]

    assert report["equal"]
    assert await logged(resources, LearningStarted) == [started]
    *_, replanned = await logged(resources, LearningPlanned)
    assert replanned.data.tasks[0].due_at > clock.now() + timedelta(hours=23)
