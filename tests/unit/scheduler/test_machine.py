"""Reading the CPU and the battery, on cgroup files of the tests' own."""

import asyncio
from types import SimpleNamespace

import psutil
import pytest

from crosspoll_events.scheduling import SafeguardsRead
from crosspoll_learning_scheduler import machine
from crosspoll_learning_scheduler.cgroups import tightest_quota
from crosspoll_learning_scheduler.machine import Machine


def v2(group, limit):
    return {f"{group}/cpu.max": limit, f"{group}/cpu.stat": "usage_usec 3000000\nuser_usec 1\n"}


def v1(group, limit):
    return {
        f"cpu/{group}/cpu.cfs_quota_us": f"{limit}\n",
        f"cpu/{group}/cpu.cfs_period_us": "100000\n",
        f"cpuacct/{group}/cpuacct.usage": "3000000000\n",
    }


def quota_among(folder, membership, files):
    for name, text in {"self": membership, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return tightest_quota(folder, folder / "self")


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/\n", v2(".", "50000 100000\n"), 0.5),
        ("0::/pod/box\n", v2("pod/box", "400000 100000") | v2("pod", "200000 100000"), 2),
        ("0::/pod/box\n", v2("pod/box", "max 100000") | v2("pod", "200000 100000"), 2),
        ("4:memory:/x\n3:cpu,cpuacct:/docker/abc\n0::/\n", v1(".", 150_000), 1.5),
        ("2:cpuacct:/a:b\n1:cpu:/a:b\n", v1("a:b", 25_000) | v1(".", -1), 0.25),
    ],
)
def test_the_tightest_quota_is_found(tmp_path, membership, files, cores):
    quota = quota_among(tmp_path, membership, files)
    assert (quota.cores, quota.seconds_used()) == (cores, 3)


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/\n", v2(".", "max 100000\n")),
        ("1:cpu:/\n", v1(".", -1)),
        ("0::/\n", v2(".", "")),
        ("0::/\n", v2(".", "1 0")),
        ("0::/\n", v2(".", "1 1") | {"cpu.stat": "nr_periods 0"}),
        ("0::/\n", {}),
        ("nonsense", v2(".", "1 1")),
    ],
)
def test_without_a_quota_that_can_be_read_there_is_none(tmp_path, membership, files):
    assert quota_among(tmp_path, membership, files) is None


def test_a_system_without_cgroups_has_no_quota(tmp_path):
    assert tightest_quota(tmp_path, tmp_path / "absent") is None


def test_in_a_container_the_cpu_is_its_share_of_the_quota(tmp_path, monkeypatch):
    quota = quota_among(tmp_path, "0::/\n", v2(".", "50000 100000"))
    passing = SimpleNamespace(
        monotonic=iter([10, 11]).__next__,
        sleep=lambda _: (tmp_path / "cpu.stat").write_text("usage_usec 3300000"),
    )
    monkeypatch.setattr(machine, "time", passing)
    assert machine.cpu_percent(quota) == 60


@pytest.mark.parametrize(("plugged", "read"), [(True, None), (False, 12), (None, 12)])
def test_a_battery_counts_unless_it_is_known_to_be_on_mains(monkeypatch, plugged, read):
    battery = SimpleNamespace(percent=12, power_plugged=plugged)
    monkeypatch.setattr(psutil, "sensors_battery", lambda: battery)
    assert machine.battery_percent() == read


async def test_users_who_come_due_together_share_a_reading_and_are_counted():
    loads, now = iter([10, 70]), [0]
    shared = Machine(lambda: SafeguardsRead(cpu_percent=next(loads)), lambda: now[0])
    readings = await asyncio.gather(*(shared.reading() for _ in range(3)))
    now[0] += machine.SHARED_FOR_SECONDS
    readings.append(await shared.reading())
    seen = [(reading.cpu_percent, reading.shared_with) for reading in readings]
    assert seen == [(10, 0), (10, 1), (10, 2), (70, 0)]
