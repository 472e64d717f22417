"""A real Kubernetes control plane on loopback. It has no node, so its pods stay pending."""

import json
import secrets
from contextlib import suppress

import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from crosspoll_cli.stack import conda_program, ports
from tests.deploy.processes import CHECKOUT, Failed, run

VERSION = "1.34.3"
K8S = CHECKOUT / "deploy/k8s"
CONTROLLERS = "deployment,replicaset,statefulset,horizontalpodautoscaling,serviceaccount"


def kubectl_program():
    return conda_program(f"kubernetes-client=={VERSION}", "kubectl")


def render(folder):
    return list(yaml.safe_load_all(run(kubectl_program(), "kustomize", folder)))


def of_kind(objects, *kinds):
    return {each["metadata"]["name"]: each for each in objects if each["kind"] in kinds}


def selects(selector, labels):
    expressions = selector.get("matchExpressions", [])
    assert all(each["operator"] == "In" for each in expressions)
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(each["key"]) in each["values"] for each in expressions
    )


class ControlPlane:
    def __init__(self, processes):
        self._processes, self._folder = processes, processes.folder
        self._kubeconfig = self._folder / "kubeconfig"

    def start(self):
        taken = []
        for _ in ("etcd", "its peers", "the API"):
            taken.append(ports.pick(avoid=taken))
        etcd, peers, api = taken
        self._start_etcd(f"http://{ports.HOST}:{etcd}", f"http://{ports.HOST}:{peers}")
        self._start_api_server(api, f"http://{ports.HOST}:{etcd}")
        self._processes.wait_for(self._is_ready)
        self._start(
            "kube-controller-manager",
            kubeconfig=self._kubeconfig,
            controllers=CONTROLLERS,
            secure_port=0,
            leader_elect="false",
            kube_api_qps=200,
            horizontal_pod_autoscaler_sync_period="2s",
        )
        return self

    def kubectl(self, *arguments, stdin=None):
        own = [f"--kubeconfig={self._kubeconfig}", f"--cache-dir={self._folder / 'cache'}"]
        return run(kubectl_program(), *own, *arguments, input=stdin, env={})

    def get(self, namespace, kinds):
        return json.loads(self.kubectl("get", kinds, "-n", namespace, "-o", "json"))["items"]

    def wait_for_pods(self, namespace):
        """Until each workload has the pods that it wants, and each autoscaler its fewest."""

        def settled():
            found = self.get(namespace, "deployments,statefulsets,horizontalpodautoscalers")
            workloads = of_kind(found, "Deployment", "StatefulSet")
            wanted = {name: each["spec"]["replicas"] for name, each in workloads.items()}
            for scaler in of_kind(found, "HorizontalPodAutoscaler").values():
                wanted[scaler["spec"]["scaleTargetRef"]["name"]] = scaler["spec"]["minReplicas"]
            return wanted == {n: each["status"].get("replicas") for n, each in workloads.items()}

        self._processes.wait_for(settled)

    def _start_etcd(self, url, peer_url):
        options = _flags(
            data_dir=self._folder / "etcd",
            listen_client_urls=url,
            advertise_client_urls=url,
            listen_peer_urls=peer_url,
            initial_advertise_peer_urls=peer_url,
            initial_cluster=f"default={peer_url}",
        )
        self._processes.start("etcd", [conda_program("etcd==3.4.16", "etcd"), *options])

    def _start_api_server(self, port, etcd_url):
        token, tokens, key = secrets.token_hex(), self._folder / "tokens", self._folder / "key"
        tokens.write_text(f"{token},admin,admin,system:masters\n")
        key.write_bytes(
            ec.generate_private_key(ec.SECP256R1()).private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.TraditionalOpenSSL,
                serialization.NoEncryption(),
            )
        )
        url = f"https://{ports.HOST}:{port}"
        self._start(
            "kube-apiserver",
            etcd_servers=etcd_url,
            bind_address=ports.HOST,
            advertise_address=ports.HOST,
            secure_port=port,
            endpoint_reconciler_type="none",  # It would refuse to list a loopback address.
            cert_dir=self._folder,
            token_auth_file=tokens,
            authorization_mode="RBAC",
            allow_privileged="true",  # As most clusters do, so that it is the profile that refuses.
            service_account_issuer=url,
            service_account_key_file=key,
            service_account_signing_key_file=key,
            service_cluster_ip_range="10.0.0.0/24",
        )
        cluster = {"server": url, "certificate-authority": str(self._folder / "apiserver.crt")}
        kubeconfig = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self._kubeconfig.write_text(yaml.safe_dump(kubeconfig))

    def _start(self, name, **options):
        program = conda_program(f"kubernetes-server=={VERSION}", name)
        self._processes.start(name, [program, *_flags(**options)])

    def _is_ready(self):
        with suppress(Failed):
            return self.kubectl("get", "--raw", "/readyz")


def _flags(**options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
