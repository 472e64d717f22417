"""What can be checked of the Dockerfile without an engine to build it."""

import re
import shutil
import sys
from zipfile import ZipFile

import pytest

from crosspoll_common.service import SERVICES
from tests.deploy.control_plane import of_kind
from tests.deploy.processes import CHECKOUT, Failed, run


def instructions(name):
    text = (CHECKOUT / "Dockerfile").read_text().replace("\\\n", "")
    return re.findall(rf"(?m)^{name} (.*)", text)


def test_the_build_context_is_enough_to_build_every_service(tmp_path):
    for name in re.findall(r"(?m)^!(.*)", (CHECKOUT / ".dockerignore").read_text()):
        copy = shutil.copytree if (CHECKOUT / name).is_dir() else shutil.copy
        copy(CHECKOUT / name, tmp_path / name)
    [constraints] = re.findall(r"--constraint (\S+)", " ".join(instructions("RUN")))
    assert (tmp_path / constraints).exists()
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=tmp_path)
    [wheel] = tmp_path.glob("dist/*.whl")
    with ZipFile(wheel) as archive:
        assert {f"crosspoll_{name}/wiring.py" for name in SERVICES} <= set(archive.namelist())


def test_the_build_stops_if_cuda_was_installed():
    [guard] = [command for command in instructions("RUN") if "pip freeze" in command]
    run("sh", "-c", f"pip() {{ echo torch==2.13.0+cpu; }}; {guard}")
    with pytest.raises(Failed, match="Set the build argument TORCH_CPU_INDEX"):
        run("sh", "-c", f"pip() {{ echo torch==2.13.0; echo nvidia-cublas==13.0; }}; {guard}")


def test_the_image_runs_as_the_user_that_the_pods_ask_for(rendered):
    gateway = of_kind(rendered["production"], "Deployment")["crosspoll-gateway"]
    asked = gateway["spec"]["template"]["spec"]["securityContext"]
    assert instructions("USER") == [f"{asked['runAsUser']}:{asked['runAsGroup']}"]
