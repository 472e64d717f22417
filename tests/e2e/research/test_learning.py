import pytest

from crosspoll_client import ClientError
from crosspoll_events.scheduling import TASKS
from tests.support.stack import wait_for


def test_learning_is_planned_run_on_request_and_shown(stack, me, new_person):
    client = me.client
    assert [task.next_at for task in client.learning_status().tasks] == [None] * len(TASKS)
    client.ask("When does the lease end?")
    wait_for(lambda: client.learning_status().tasks[-1].next_at)

    client.change_settings({"learning.enabled": "off", "learning.max_cpu_percent": "0"})
    printed = stack.run("learning", "run", **me.env).stdout
    assert [line.split(":")[0] for line in printed.splitlines() if line[0] != " "] == list(TASKS)

    status = client.learning_status()
    assert [(task.last_run.status, task.next_at) for task in status.tasks] == [("done", None)] * 5
    assert (status.today.spent_usd, status.today.budget_usd) == (0, 0.25)
    assert all(run.changes for run in client.learning_insights().recent)
    with pytest.raises(ClientError, match="no such run"):
        new_person().client.learning_run(status.tasks[0].last_run.id)
    with pytest.raises(ClientError, match="ingestion"):
        client.start_learning("dreams")
