"""Unpack one package of Debian 13, on any Debian, without root and without changing the system."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from crosspoll_common.errors import Problem

SUITE = "trixie"
KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")


def unpack(package: str, target: Path, lock: int) -> None:
    if not (shutil.which("apt-get") and KEYRING.exists()):
        raise Problem("This machine does not use Debian's packages.")
    with tempfile.TemporaryDirectory(prefix="crosspoll-apt-") as name:
        work = Path(name)
        (work / "lists" / "partial").mkdir(parents=True)
        (work / "sources.list").write_text(f"deb [signed-by={KEYRING}] {_mirror()} {SUITE} main\n")
        # This file is read after the machine's configuration: its proxies stay, its hooks go.
        (work / "apt.conf").write_text(f"""
            Dir::Etc::SourceList "{work}/sources.list";
            Dir::Etc::SourceParts "-";
            Dir::State::Lists "{work}/lists";
            Dir::State::Status "/dev/null";
            Dir::Cache "{work}";
            Acquire::Languages "none";
            APT::Update::Error-Mode "any";
            #clear APT::Update::Pre-Invoke;
            #clear APT::Update::Post-Invoke;
            #clear APT::Update::Post-Invoke-Success;
        """)
        _run("apt-get", "-c", "apt.conf", "update", cwd=work)
        _run("apt-get", "-c", "apt.conf", "download", package, cwd=work)
        _run("dpkg", "-x", next(work.glob("*.deb")), target, lock=lock)


def _mirror() -> str:
    """The first of the machine's sources that serves a Debian release, not just its updates."""
    listing = _run(
        "apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE)"
    )
    releases = {"bullseye", "bookworm", "trixie", "forky", "oldstable", "stable", "testing", "sid"}
    sources = [line.rpartition(" ") for line in listing.splitlines()]
    mirrors = [uri for uri, _, release in sources if release in releases]
    if not mirrors:
        raise Problem("None of this machine's apt sources is a Debian mirror.")
    # Vendors name their suites after Debian's too, but seldom their folder.
    return min(mirrors, key=lambda uri: not uri.rstrip("/").endswith("/debian"))


def _run(*command: str | Path, cwd: Path | None = None, lock: int | None = None) -> str:
    result = subprocess.run(
        command,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        pass_fds=[] if lock is None else [lock],
    )
    if result.returncode != 0:
        raise Problem(f"{command[0]} failed: {result.stderr.strip()}")
    return result.stdout
