"""The team's overlay: production, with the components for OpenID Connect and ntfy."""

from base64 import b64encode
from contextlib import aclosing
from dataclasses import replace

import httpx
import pytest
import yaml

from crosspoll_cli.stack import conda_program
from crosspoll_common.config import PREFIX, Config
from crosspoll_common.web import Web
from crosspoll_gateway.oidc.terms import terms_in
from tests.deploy.containers import from_template
from tests.deploy.control_plane import of_kind
from tests.deploy.machine import Machine
from tests.deploy.processes import Processes
from tests.deploy.test_manifests import allowed_traffic, templates
from tests.support.carriers import Courier, delivery
from tests.support.ntfy import NTFY, Phone

TOKEN, CLIENT_SECRET = f"tk_{'a' * 29}", "the client's secret"


@pytest.fixture(scope="module")
def team(rendered, secrets_file):
    """Each role's container, with the Secrets that the manual has the operator create."""
    secrets = {
        "crosspoll": dict(line.split("=") for line in secrets_file.read_text().splitlines()),
        "crosspoll-oidc": {"CLIENT_SECRET": CLIENT_SECRET},
        "crosspoll-ntfy": {"TOKEN": TOKEN},
    }
    objects = [*rendered["team"], *(secret(name, values) for name, values in secrets.items())]
    return {role: from_template(each, objects) for role, each in templates(objects).items()}


def secret(name, values):
    data = {key: b64encode(value.encode()) for key, value in values.items()}
    return {"kind": "Secret", "metadata": {"name": name}, "data": data}


def options_of(container):
    variables = {name: PREFIX + name.upper() for name in Config.model_fields}
    return {name: container.env[each] for name, each in variables.items() if each in container.env}


def test_what_it_adds_and_changes_applies_within_the_restricted_profile(control_plane, rendered):
    names = ("ntfy", "crosspoll-gateway", "crosspoll-router")
    changed = yaml.safe_dump_all(o for o in rendered["team"] if o["metadata"]["name"] in names)
    trial = ("apply", "--dry-run=server", "--warnings-as-errors", "-f", "-")
    assert "statefulset.apps/ntfy created" in control_plane.kubectl(*trial, stdin=changed)


def test_it_opens_the_ways_to_the_provider_and_to_ntfy_and_no_other(rendered):
    assert allowed_traffic(rendered["team"]) == allowed_traffic(rendered["production"]) | {
        ("gateway", "public host", 443),
        ("router", "ntfy", 2586),
        ("ingress controller", "ntfy", 2586),
    }


def test_the_gateway_can_sign_people_in_and_each_secret_goes_only_where_it_is_needed(team):
    def holders(text):
        return {role for role, container in team.items() if text in container.env.values()}

    assert terms_in(Config(**options_of(team["gateway"]))).client_secret == CLIENT_SECRET
    assert (holders(CLIENT_SECRET), holders(TOKEN)) == ({"gateway"}, {"router", "ntfy"})


async def test_the_router_alone_publishes_to_ntfy_and_a_phone_reads_it(team, rendered, tmp_path):
    ntfy = replace(
        team["ntfy"], command=[str(conda_program(NTFY, "ntfy")), *team["ntfy"].command[1:]]
    )
    options = options_of(team["router"])
    inside = httpx.URL(options["ntfy_internal_url"])
    assert inside.host in ntfy.hostnames
    with Processes(tmp_path) as processes:
        machine = Machine(processes, [ntfy])
        machine.start(ntfy)
        machine.wait_for_probes()
        server = inside.copy_with(host=machine.address(ntfy))
        async with aclosing(Web()) as web:
            courier = Courier(web)
            courier.configure(**options | {"ntfy_internal_url": str(server)})
            link = httpx.URL((await courier.pair("ntfy", trusted=False)).link)
            assert (await courier.push()).outcome == "taken"

        [rule] = of_kind(rendered["team"], "Ingress")["ntfy"]["spec"]["rules"]
        assert (link.scheme, link.host) == ("https", rule["host"])
        topic = str(server.copy_with(path=link.path))
        assert [shown["title"] for shown in Phone(topic).notifications()] == [delivery().title]
        async with httpx.AsyncClient(trust_env=False) as anyone:
            assert (await anyone.post(topic, content="A false card")).status_code == 403
