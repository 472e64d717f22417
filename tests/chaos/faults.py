"""The faults. Each holds for the length of its `with` block, and says what it did."""

import time
from contextlib import contextmanager

from crosspoll_common.service import SERVICES
from crosspoll_events.subjects import event_subject
from tests.chaos.deployment import LEASE_SECONDS, Broken
from tests.chaos.names import UNLUCKY

# Each is read by one service alone, which must park it.
SPOILABLE = {
    "device_sighted": "collector",
    "prediction_proposed": "predictor",
    "topic_unmuted": "safety",
    "card_answered": "router",
    "card_questioned": "feedback",
}
# The gateway takes the last of these in the log as current, so an old copy is a change.
NOT_REPEATED = ("settings_changed", "user_added")
REPEATED_EVENTS = 150


@contextmanager
def kill_service(run):
    replica = run.victim()
    replica.kill()
    yield replica.name
    replica.start()


@contextmanager
def kill_every_service(run):
    """The replica of each that has the unlucky user, and so whatever calls of theirs hang."""
    replicas = dict.fromkeys(run.deployment.owner_of(service, UNLUCKY) for service in SERVICES)
    for replica in replicas:
        replica.kill()
    yield f"{len(replicas)} processes"
    for replica in replicas:
        replica.start()


@contextmanager
def freeze_service(run):
    replica = run.victim()
    replica.freeze()
    yield replica.name
    time.sleep(LEASE_SECONDS)
    _until_taken_over(run.deployment, replica)
    time.sleep(1)  # Its heir gets ahead, so that it wakes with stale state.
    replica.thaw()


@contextmanager
def drain_service(run):
    replica = run.victim()
    _drain(run.deployment, replica)
    yield replica.name
    _until_taken_over(run.deployment, replica)
    replica.start()


@contextmanager
def add_replica(run):
    replica = run.deployment.add(run.victim().services)
    yield replica.name
    run.deployment.until_whole()
    run.deployment.replicas.remove(replica)
    _drain(run.deployment, replica)


@contextmanager
def kill_nats_leader(run):
    nats = run.deployment.nats
    stuck = nats.until_in_step()
    node = nats.leader()
    node.kill()
    yield node.name + "".join(f" ({name} was stuck, and had to be restarted)" for name in stuck)
    nats.leader()
    run.until_served()  # By two nodes, which leaves the third behind when it returns.
    node.start()


@contextmanager
def restart_postgres(run):
    how = run.dice.choice(("stop", "kill"))
    getattr(run.deployment.servers, how)("postgres")
    yield how
    run.deployment.servers.start("postgres")


@contextmanager
def flush_redis(run):
    run.deployment.flush_redis()
    yield ""


@contextmanager
def drop_database(run):
    run.deployment.sql("DROP DATABASE crosspoll WITH (FORCE)", database="postgres")
    yield ""


@contextmanager
def bad_events(run):
    victims = {run.dice.choice(run.people).name: kind for kind in SPOILABLE}
    bodies = (b"\xff not JSON", b"{}", b'{"type": "other", "version": 1}')
    run.deployment.nats.publish(
        [(event_subject(user, kind), run.dice.choice(bodies)) for user, kind in victims.items()]
    )
    yield " ".join(victims.values())
    expected = {(SPOILABLE[kind], user) for user, kind in victims.items()}

    def parked(client):
        return {(each["service"], each["user"]) for each in client.call("GET", "/parked")}

    def skip(client):
        for service, user in parked(client) & expected:
            client.call("POST", "/parked/skip", json={"service": service, "user": user})
        return not parked(client) & expected

    run.deployment.until_whole()
    run.deployment.operate(lambda client: parked(client) >= expected)
    run.deployment.operate(skip)


@contextmanager
def duplicate_events(run):
    recent = run.deployment.nats.read("EVENTS", last=REPEATED_EVENTS)
    copies = [(m.subject, m.body) for m in recent if not m.subject.endswith(NOT_REPEATED)]
    copies = [(subject, body) for subject, body in copies if b'"correlationId"' in body]
    run.deployment.nats.publish(copies)
    yield f"{len(copies)} copies"


def _drain(deployment, replica):
    if status := replica.terminate():
        raise Broken(f"{replica.name} exited with {status} on SIGTERM")
    if any(each[replica.name] for each in deployment.owners(replica.services)):
        raise Broken(f"{replica.name} left its partitions to run out")


def _until_taken_over(deployment, replica):
    def taken_over():
        owners = deployment.owners(replica.services)
        return all(each and not (each[replica.name] or each[None]) for each in owners)

    deployment.until(f"the partitions of {replica.name} are taken over", taken_over)


def pair(dice):
    """A fault of a service and one of a server, the second striking while the first holds."""
    service, server = dice.choice(OF_SERVICES), dice.choice(OF_SERVERS)
    # That one waits for everyone to be served, which a frozen gateway would hold up.
    return (server, service) if server is kill_nats_leader else (service, server)


OF_SERVICES = (kill_service, freeze_service)
OF_SERVERS = (kill_nats_leader, restart_postgres, flush_redis, drop_database)
FAULTS = (*OF_SERVICES, *OF_SERVERS, bad_events, duplicate_events, drain_service, add_replica)
