"""The manifests as rendered, and as a real API server takes them."""

import copy
import ipaddress
import json
import os
import re
import stat

import pytest
import yaml

from crosspoll_cli.stack import Devices, NatsPasswords, nats_config
from crosspoll_common.service import SERVICES
from crosspoll_events.subjects import PARTITIONS
from crosspoll_gateway.devices.issuer import Issuer
from tests.deploy.containers import PROBES, compose, role_of
from tests.deploy.control_plane import K8S, of_kind, render, selects
from tests.deploy.processes import CHECKOUT, Failed, run

SERVERS = ("nats", "postgres", "redis")
WRITTEN_TO = ("CROSSPOLL_CACHE", "HF_HOME")
EACH_SERVICE_HAS = (
    "Deployment",
    "ServiceAccount",
    "PodDisruptionBudget",
    "HorizontalPodAutoscaler",
    "NetworkPolicy",
)

each_overlay = pytest.mark.parametrize("overlay", ["dev", "production"])


def templates(objects):
    workloads = of_kind(objects, "Deployment", "StatefulSet").values()
    found = [workload["spec"]["template"] for workload in workloads]
    return {role_of(template["metadata"]["labels"]): template for template in found}


def name_of(service):
    return f"crosspoll-{service.replace('_', '-')}"


def secret_references(template):
    [container] = template["spec"]["containers"]
    sources = [variable.get("valueFrom", {}) for variable in container["env"]]
    return [source["secretKeyRef"] for source in sources if "secretKeyRef" in source]


def lacks(objects, service):
    """What a service should have of its own, and has not."""
    name, pods = name_of(service), templates(objects)
    own = {kind: of_kind(objects, kind).get(name) for kind in EACH_SERVICE_HAS}
    if missing := [kind for kind in own if not own[kind]]:
        return missing
    pod, scaler = pods[service]["spec"], own["HorizontalPodAutoscaler"]["spec"]
    [container] = pod["containers"]
    volumes = {volume["name"]: volume for volume in pod.get("volumes", [])}
    mounts = {each["mountPath"]: volumes[each["name"]] for each in container["volumeMounts"]}
    folders = [each["value"] for each in container["env"] if each["name"] in WRITTEN_TO]
    spreads = [each["labelSelector"] for each in pod.get("topologySpreadConstraints", [])]

    def is_for_it(selector):
        chosen = [role for role in pods if selects(selector, pods[role]["metadata"]["labels"])]
        return chosen == [service]

    has = {
        "probes": container.keys() >= set(PROBES),
        "account": pod.get("serviceAccountName") == name,
        "bounded /tmp": mounts.get("/tmp", {}).get("emptyDir", {}).get("sizeLimit"),
        "writable cache": folders and all(folder.startswith("/tmp/") for folder in folders),
        "network policy": is_for_it(own["NetworkPolicy"]["spec"]["podSelector"]),
        "disruption budget": is_for_it(own["PodDisruptionBudget"]["spec"]["selector"]),
        "spread over nodes": any(map(is_for_it, spreads)),
        "scaling": scaler["scaleTargetRef"]["name"] == name
        and scaler["minReplicas"] < scaler["maxReplicas"] <= PARTITIONS,
    }
    return [what for what in has if not has[what]]


@pytest.mark.parametrize("overlay", ["dev", "production", "team"])
def test_every_service_has_its_manifests(rendered, overlay):
    found = {service: lacks(rendered[overlay], service) for service in SERVICES}
    assert found == {service: [] for service in SERVICES}


def test_what_is_taken_from_a_service_is_missed(rendered):
    objects = copy.deepcopy(rendered["production"])
    pod = templates(objects)["safety"]["spec"]
    del pod["containers"][0]["livenessProbe"], pod["volumes"][0]["emptyDir"]["sizeLimit"]
    assert lacks(objects, "safety") == ["probes", "bounded /tmp"]
    objects.remove(of_kind(objects, "PodDisruptionBudget")["crosspoll-router"])
    assert lacks(objects, "router") == ["PodDisruptionBudget"]


@pytest.mark.parametrize("deployment", ["dev", "production", "compose"])
def test_there_is_a_container_that_serves_each_service(containers, deployment):
    ours = [each for each in containers[deployment] if each.role not in SERVERS]
    assert {each.role: each.command[:3] for each in ours} == {
        service: ["crosspoll", "serve", service] for service in SERVICES
    }


@pytest.mark.parametrize("overlay", ["dev", "production", "team"])
def test_every_container_is_bounded_and_read_only(rendered, overlay):
    for role, template in templates(rendered[overlay]).items():
        [container] = template["spec"]["containers"]
        for bound in ("requests", "limits"):
            assert container["resources"][bound].keys() == {"cpu", "memory"}, role
        assert container["securityContext"]["readOnlyRootFilesystem"], role


@pytest.mark.parametrize(("namespace", "replicas"), [("crosspoll-dev", 1), ("crosspoll", 2)])
def test_the_restricted_profile_admits_every_pod_and_no_privileged_one(
    control_plane, namespace, replicas
):
    pods = control_plane.get(namespace, "pods")
    assert sorted(role_of(pod["metadata"]["labels"]) for pod in pods) == sorted(
        [*SERVICES * replicas, "nats", "nats", *SERVERS]
    )

    def create(name):
        pod = pods[0] | {"metadata": {"name": name, "namespace": namespace}}
        control_plane.kubectl("create", "--dry-run=server", "-f", "-", stdin=json.dumps(pod))

    create("unchanged")
    [container] = pods[0]["spec"]["containers"]
    container["securityContext"] |= {"privileged": True, "allowPrivilegeEscalation": True}
    with pytest.raises(Failed, match='violates PodSecurity "restricted:latest": privileged'):
        create("privileged")


def test_production_has_no_secret_and_cannot_start_without_one(rendered):
    assert of_kind(rendered["production"], "Secret") == {}
    for role, template in templates(rendered["production"]).items():
        assert any(not each.get("optional") for each in secret_references(template)), role


def test_compose_has_no_secret_and_cannot_start_without_each(secrets_file, tmp_path):
    lines = secrets_file.read_text().splitlines()
    for line in lines:
        (tmp_path / "env").write_text("\n".join(set(lines) - {line}))
        with pytest.raises(Failed, match=f"required variable {line.partition('=')[0]}"):
            compose("--env-file", tmp_path / "env", "config")


def test_new_secrets_are_private_and_never_replace_others(secrets_file):
    before = secrets_file.read_text()
    assert len(set(re.findall("=(.{56,})", before))) == len(before.splitlines())
    assert stat.S_IMODE(secrets_file.stat().st_mode) == 0o600
    with pytest.raises(Failed):
        run(CHECKOUT / "deploy/new-secrets", secrets_file)
    assert secrets_file.read_text() == before


@pytest.mark.parametrize("deployment", ["production", "compose"])
def test_only_the_gateway_holds_the_owners_token_and_no_server_the_key(
    containers, secrets_file, deployment
):
    secrets = dict(line.split("=") for line in secrets_file.read_text().splitlines())

    def holders(name):
        return {c.role for c in containers[deployment] if secrets[name] in f"{c.env}{c.command}"}

    assert holders("OWNER_TOKEN") == {"gateway"}
    assert holders("SECRET_KEY") == set(SERVICES)
    assert holders("NATS_SYS_PASSWORD") == holders("NATS_AUTH_PASSWORD") == {"nats", "gateway"}
    assert holders("NATS_ISSUER_SEED") == {"gateway"}


def test_only_the_services_that_call_a_provider_are_given_its_key(rendered, containers):
    def mounting(secret):
        source = {"secretRef": {"name": secret, "optional": True}}
        pods = templates(rendered["production"]).items()
        return {role for role, p in pods if source in p["spec"]["containers"][0].get("envFrom", [])}

    def given(variable):
        return {each.role for each in containers["compose"] if variable in each.env}

    thinkers = {"predictor", "preferences", "analyst", "learning_scheduler"}
    searchers = {"analyst", "domain_pack", "learning_scheduler"}
    assert mounting("crosspoll-models") == given("ANTHROPIC_API_KEY") == thinkers
    assert mounting("crosspoll-outside") == given("TAVILY_API_KEY") == searchers
    assert given("ALPHAVANTAGE_API_KEY") == {"domain_pack"}


def test_the_new_issuer_is_the_public_half_of_the_new_seed(secrets_file):
    secrets = dict(line.split("=") for line in secrets_file.read_text().splitlines())
    assert Issuer(secrets["NATS_ISSUER_SEED"]).public_key == secrets["NATS_ISSUER"]


def test_postgres_has_room_for_every_pool_at_full_scale_during_an_update(rendered, containers):
    scalers = of_kind(rendered["production"], "HorizontalPodAutoscaler")
    by_role = {container.role: container for container in containers["production"]}
    needed = sum(
        (scalers[name_of(service)]["spec"]["maxReplicas"] + 1)
        * int(by_role[service].env["CROSSPOLL_POSTGRES_POOL"])
        for service in SERVICES
    )
    [room] = re.findall(r"max_connections=(\d+)", " ".join(by_role["postgres"].command))
    assert needed < int(room)


def test_nats_has_the_local_stacks_accounts_and_durability(tmp_path):
    passwords = NatsPasswords(svc="$SVC_PASSWORD", sys="$SYS_PASSWORD", auth="$AUTH_PASSWORD")
    devices = Devices(websocket_port=8080, issuer="$ISSUER")
    text = nats_config(port=4222, store="/data", passwords=passwords, devices=devices)
    local = json.loads(text.replace("127.0.0.1", "0.0.0.0"))
    del local["server_name"]
    deployed = yaml.safe_load((K8S / "components/nats/node.conf").read_text())
    assert {key: deployed.get(key) for key in local} == local


@each_overlay
def test_the_ingress_leads_to_the_gateway_and_the_websocket_over_tls(rendered, overlay):
    objects, reached = rendered[overlay], {}
    [ingress] = of_kind(objects, "Ingress").values()
    [rule], [tls] = ingress["spec"]["rules"], ingress["spec"]["tls"]
    assert tls["hosts"] == [rule["host"]]
    for path in rule["http"]["paths"]:
        backend = path["backend"]["service"]
        service = of_kind(objects, "Service")[backend["name"]]["spec"]
        [port] = [each for each in service["ports"] if each["name"] == backend["port"]["name"]]
        [role] = [
            role
            for role, template in templates(objects).items()
            if selects({"matchLabels": service["selector"]}, template["metadata"]["labels"])
        ]
        reached[path["path"], path["pathType"]] = (role, port["port"])
    assert reached == {
        ("/", "Exact"): ("gateway", 8640),
        ("/app", "Prefix"): ("gateway", 8640),
        ("/v1", "Prefix"): ("gateway", 8640),
        ("/nats", "Exact"): ("nats", 8080),
    }


PORTS = {"nats": (4222, 6222, 8080, 8222), "postgres": (5432,), "redis": (6379,), "ntfy": (2586,)}
PUBLIC_PORTS = (80, 443, 4222, 5432, 6379)
OUTSIDERS = {
    "ingress controller": {"namespace": {"crosspoll/ingress": "true"}},
    "prometheus": {"namespace": {"crosspoll/monitoring": "true"}},
    "other namespace": {"namespace": {}},
    "public host": {"address": "203.0.113.1"},
    "private host": {"address": "10.1.2.3"},
}


def allowed_traffic(objects):
    """(from, to, port), by the rules of network policies. No network here enforces them."""
    policies = [policy["spec"] for policy in of_kind(objects, "NetworkPolicy").values()]
    pods = {role: {"pod": each["metadata"]["labels"]} for role, each in templates(objects).items()}

    def covers(peer, end):
        match peer, end:
            case [{"podSelector": selector}, {"pod": labels}] | [
                {"namespaceSelector": selector},
                {"namespace": labels},
            ]:
                return selects(selector, labels)
            case {"ipBlock": block}, {"address": address}:
                ranges = map(ipaddress.ip_network, [block["cidr"], *block.get("except", [])])
                inside, *excepted = (ipaddress.ip_address(address) in each for each in ranges)
                return inside and not any(excepted)
        return False

    def lets(end, direction, side, other, port):
        own = [p for p in policies if direction in p["policyTypes"] and covers(p, end)]
        return not own or any(
            (side not in rule or any(covers(peer, other) for peer in rule[side]))
            and ("ports" not in rule or any(each["port"] == port for each in rule["ports"]))
            for policy in own
            for rule in policy.get(direction.lower(), [])
        )

    ends = pods | OUTSIDERS
    return {
        (source, target, port)
        for source in ends
        for target in ends
        for port in (PORTS.get(target, [8640]) if target in pods else PUBLIC_PORTS)
        if (source in pods or target in pods)
        and lets(ends[source], "Egress", "to", ends[target], port)
        and lets(ends[target], "Ingress", "from", ends[source], port)
    }


@each_overlay
def test_the_network_policies_allow_what_is_needed_and_no_more(rendered, overlay):
    assert allowed_traffic(rendered[overlay]) == {
        *((service, server, PORTS[server][0]) for service in SERVICES for server in SERVERS),
        *(("prometheus", service, 8640) for service in SERVICES),
        *(("collector", "public host", port) for port in PUBLIC_PORTS),
        *(("router", "public host", port) for port in PUBLIC_PORTS),
        *(("knowledge", "public host", port) for port in PUBLIC_PORTS),
        *(("analyst", "public host", port) for port in (80, 443)),
        *(("learning_scheduler", "public host", port) for port in (80, 443)),
        *((service, "public host", 443) for service in ("predictor", "preferences", "domain_pack")),
        ("nats", "nats", 6222),
        ("ingress controller", "gateway", 8640),
        ("ingress controller", "nats", 8080),
    }


def test_an_outside_server_can_take_the_place_of_one_of_ours(tmp_path):
    k8s = os.path.relpath(K8S, tmp_path)
    components = [f"{k8s}/components/{name}" for name in ("nats", "redis", "outside-servers")]
    overlay = {"resources": [f"{k8s}/base"], "components": components}
    (tmp_path / "kustomization.yaml").write_text(yaml.safe_dump(overlay))
    objects = render(tmp_path)
    assert "postgres" not in templates(objects)
    for service in SERVICES:
        keys = {each["key"] for each in secret_references(templates(objects)[service])}
        assert {key for key in keys if "POSTGRES" in key or "URL" in key} == {"POSTGRES_URL"}
        assert (service, "private host", 5432) in allowed_traffic(objects)
