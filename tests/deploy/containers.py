"""What a kubelet, or Compose, would hand to the container engine."""

import json
import re
from base64 import b64decode
from dataclasses import dataclass
from pathlib import Path

from crosspoll_cli.stack import conda_program
from tests.deploy.control_plane import of_kind, selects
from tests.deploy.processes import CHECKOUT, run

PROBES = ("startupProbe", "livenessProbe", "readinessProbe")


@dataclass(frozen=True)
class Container:
    name: str
    role: str
    """The name of a service, or of a server."""
    hostnames: list[str]
    command: list[str]
    env: dict[str, str]
    mounts: dict[str, dict[str, str]]
    """Each path, with the files that it starts with."""
    probes: list[str | list[str]]
    """URLs and commands."""


def role_of(labels):
    return labels.get("app.kubernetes.io/component") or labels["app.kubernetes.io/name"]


def from_kubernetes(objects):
    """Every pod of a StatefulSet, and one of each Deployment."""
    pods = {
        pod["spec"].get("hostname") or pod["metadata"]["generateName"]: pod
        for pod in of_kind(objects, "Pod").values()
    }
    return [_from_pod(pod, objects) for pod in pods.values()]


def from_template(template, objects):
    """For a workload that no controller has made pods of."""
    named = template["metadata"] | {"name": role_of(template["metadata"]["labels"])}
    return _from_pod(template | {"metadata": named}, objects)


def compose(*arguments):
    program = conda_program("docker-compose==5.5.1", "docker-compose")
    return run(program, "--file", CHECKOUT / "compose.yaml", *arguments, env={})


def from_compose(secrets_file):
    services = json.loads(compose("--env-file", secrets_file, "config", "--format=json"))[
        "services"
    ]
    [entrypoint] = re.findall(r"(?m)^ENTRYPOINT (.*)", (CHECKOUT / "Dockerfile").read_text())
    containers = []
    for name, service in services.items():
        start = json.loads(entrypoint) if "build" in service else service.get("entrypoint") or []
        check = service.get("healthcheck")
        container = Container(
            name=name,
            role=name,
            hostnames=[name],
            command=start + (service.get("command") or []),
            env=service.get("environment", {}),
            mounts=dict(map(_mount, service.get("volumes", []))),
            probes=[check["test"][1:]] if check else [],
        )
        containers.append(container)
    return containers


def _mount(volume):
    if volume["type"] == "volume":
        return volume["target"], {}
    folder, _, name = volume["target"].rpartition("/")
    return folder, {name: Path(volume["source"]).read_text()}


def _from_pod(pod, objects):
    [container] = pod["spec"]["containers"]
    env = _environment(pod, container, objects)
    maps = of_kind(objects, "ConfigMap")
    files = {
        volume["name"]: maps[volume["configMap"]["name"]]["data"]
        for volume in pod["spec"].get("volumes", [])
        if "configMap" in volume
    }
    command = container.get("command", []) + container.get("args", [])
    return Container(
        name=pod["metadata"]["name"],
        role=role_of(pod["metadata"]["labels"]),
        hostnames=list(_hostnames(pod, objects)),
        command=[_expand(word, env) for word in command],
        env=env,
        mounts={
            mount["mountPath"]: files.get(mount["name"], {})
            for mount in container.get("volumeMounts", [])
        },
        probes=[_probe(container[kind], container) for kind in PROBES if kind in container],
    )


def _environment(pod, container, objects):
    env = {}
    for source in container.get("envFrom", []):
        if not source.get("secretRef", {}).get("optional"):  # No test creates such a Secret.
            env |= of_kind(objects, "ConfigMap")[source["configMapRef"]["name"]]["data"]
    for variable in container["env"]:
        match variable:
            case {"value": text}:
                value = _expand(text, env)
            case {"valueFrom": {"secretKeyRef": {"name": name, "key": key}}}:
                value = b64decode(of_kind(objects, "Secret")[name]["data"][key]).decode()
            case {"valueFrom": {"configMapKeyRef": {"name": name, "key": key}}}:
                value = of_kind(objects, "ConfigMap")[name]["data"][key]
            case {"valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}:
                value = pod["metadata"]["name"]
            case {"valueFrom": {"fieldRef": {"fieldPath": path}}}:
                value = pod["metadata"]["labels"][path.split("'")[1]]
            case _:
                raise NotImplementedError(variable)
        env[variable["name"]] = value
    return env


def _expand(text, env):
    """Only from the variables before it. Kubernetes would leave any other as it is written."""
    return re.sub(r"\$\((\w+)\)", lambda reference: env[reference[1]], text)


def _hostnames(pod, objects):
    for name, service in of_kind(objects, "Service").items():
        if selects({"matchLabels": service["spec"]["selector"]}, pod["metadata"]["labels"]):
            if service["spec"].get("clusterIP") != "None":
                yield name
            elif pod["spec"].get("subdomain") == name:
                yield f"{pod['spec']['hostname']}.{name}"


def _probe(probe, container):
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    match probe:
        case {"httpGet": {"port": port, "path": path}}:
            return f"http://localhost:{ports[port]}{path}"
        case {"tcpSocket": {"port": port}}:
            return f"tcp://localhost:{ports[port]}"
    return probe["exec"]["command"]
