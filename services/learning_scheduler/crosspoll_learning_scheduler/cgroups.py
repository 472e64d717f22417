"""The CPU quota that this process runs under, by cgroup v2 or v1."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

MOUNT, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_UNIFIED = ""
"""Version 2 has one hierarchy, which names no controller."""


@dataclass(frozen=True)
class Quota:
    cores: float
    usage: Path
    """The file that counts the CPU time of the group which has the quota."""

    def seconds_used(self) -> float:
        text = self.usage.read_text()
        if self.usage.name == "cpuacct.usage":
            return int(text) / 1e9
        return int(dict(line.split() for line in text.splitlines())["usage_usec"]) / 1e6


def tightest_quota(mount: Path = MOUNT, membership: Path = MEMBERSHIP) -> Quota | None:
    """Among the process's group and those above it. A pod's may be tighter than its container's.

    A container's own group is often mounted as the root, under a name that is not there.
    """
    quotas: list[Quota] = []
    for controller, group in _groups(membership):
        read = _v2 if controller == _UNIFIED else _v1
        for each in (group, *group.parents):
            with suppress(OSError, ValueError, KeyError, ZeroDivisionError):  # It has no quota.
                quota = read(mount, each)
                quota.seconds_used()
                quotas += [quota] * (quota.cores > 0)
    return min(quotas, key=lambda quota: quota.cores, default=None)


def _groups(membership: Path) -> Iterator[tuple[str, PurePosixPath]]:
    with suppress(OSError, ValueError):
        for line in membership.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            for controller in {_UNIFIED, "cpu"}.intersection(controllers.split(",")):
                yield controller, PurePosixPath(group.lstrip("/"))


def _v2(mount: Path, group: PurePosixPath) -> Quota:
    allowed, period = (mount / group / "cpu.max").read_text().split()
    return Quota(int(allowed) / int(period), mount / group / "cpu.stat")


def _v1(mount: Path, group: PurePosixPath) -> Quota:
    allowed, period = (
        int((mount / "cpu" / group / f"cpu.cfs_{name}_us").read_text())
        for name in ("quota", "period")
    )
    return Quota(allowed / period, mount / "cpuacct" / group / "cpuacct.usage")
