import re
import sys

import pytest

from tests.deploy.containers import from_compose, from_kubernetes
from tests.deploy.control_plane import K8S, ControlPlane, render
from tests.deploy.machine import Machine
from tests.deploy.processes import CHECKOUT, Processes, run

NAMESPACES = {"dev": "crosspoll-dev", "production": "crosspoll"}


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    """The client keeps only 127.0.0.1 from a proxy, and each container has another address."""
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="package")
def rendered():
    return {overlay: render(K8S / "overlays" / overlay) for overlay in (*NAMESPACES, "team")}


@pytest.fixture(scope="package")
def secrets_file(tmp_path_factory):
    """As an operator makes it, but each password begins as a number would, which can trip NATS."""
    path = tmp_path_factory.mktemp("secrets") / "crosspoll.env"
    run(CHECKOUT / "deploy/new-secrets", path)
    path.write_text(re.sub("=(?=[0-9a-f])", "=4e2", path.read_text()))
    return path


@pytest.fixture(scope="package")
def control_plane(tmp_path_factory, secrets_file):
    """With both overlays applied. A warning, such as of a breach of the profile, is a failure."""
    if sys.platform != "linux":
        pytest.skip("The control plane runs only on Linux.")
    with Processes(tmp_path_factory.mktemp("kubernetes")) as processes:
        plane = ControlPlane(processes).start()
        for overlay in NAMESPACES:
            plane.kubectl("apply", "--warnings-as-errors", "-k", K8S / "overlays" / overlay)
        secret = ("secret", "generic", "crosspoll", f"--from-env-file={secrets_file}")
        plane.kubectl("create", *secret, "-n", NAMESPACES["production"])
        for namespace in NAMESPACES.values():
            plane.wait_for_pods(namespace)
        yield plane


@pytest.fixture(scope="package")
def containers(control_plane, secrets_file):
    kinds = "pods,services,configmaps,secrets"
    return {"compose": from_compose(secrets_file)} | {
        overlay: from_kubernetes(control_plane.get(namespace, kinds))
        for overlay, namespace in NAMESPACES.items()
    }


@pytest.fixture(scope="module")
def machine(request, containers, tmp_path_factory):
    """One deployment, running. As in a cluster, nothing waits for anything else to start."""
    with Processes(tmp_path_factory.mktemp(request.param)) as processes:
        # One deployment is enough to show that each service starts on its own imports.
        forking = request.param != "production"
        machine = Machine(processes, containers[request.param], forking=forking)
        for container in machine.containers:
            machine.start(container)
        machine.wait_for_probes()
        yield machine
