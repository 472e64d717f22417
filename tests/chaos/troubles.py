"""Faults of the outside world. They strike one unlucky user, while a neighbour is watched."""

import threading
from contextlib import contextmanager, suppress
from functools import partial

from crosspoll_client import ClientError
from tests.chaos.deployment import Broken
from tests.chaos.evidence import Visit, tick
from tests.chaos.people import CALL_THE_HOOK, PREPARE, Stopped
from tests.chaos.surroundings import NONSENSE, babbling, failing, garbling, hanging

MOST_VISITS = 8
QUESTIONS_AT_ONCE = 3


@contextmanager
def model_hangs(run):
    def provoke():
        run.unlucky.correct()
        for _ in range(QUESTIONS_AT_ONCE):
            run.unlucky.ask()

    with _hanging(run, "model", provoke):
        yield ""


@contextmanager
def model_talks_nonsense(run):
    person = run.unlucky.person
    before = len(run.surroundings.calls_of(person.name, "model"))

    def is_closed(case):
        return person.request(lambda client: client.case(case)).status != "open"

    with run.surroundings.misbehaving(person.name, "model", babbling()):
        run.unlucky.correct()
        run.unlucky.learn()
        for case in [run.unlucky.ask() for _ in NONSENSE]:
            run.deployment.until("nonsense has ended a case", partial(is_closed, case))
    yield f"in {len(run.surroundings.calls_of(person.name, 'model')) - before} replies"


@contextmanager
def feed_fails(run):
    def sync_in_vain():
        with suppress(ClientError, Stopped):
            run.unlucky.sync()
            return False
        return True

    def provoke():
        run.unlucky.learn()
        threading.Thread(target=sync_in_vain, daemon=True).start()

    misbehaving = partial(run.surroundings.misbehaving, run.unlucky.person.name)
    for manner in (failing, garbling):
        with misbehaving("feed", manner), misbehaving("news", manner):
            run.unlucky.learn()
            if not sync_in_vain():
                raise Broken(f"a feed that was {manner.__name__} passed for a calendar")
    with misbehaving("news", hanging()), _hanging(run, "feed", provoke):
        yield ""
    run.deployment.until("the feed is read again", lambda: not sync_in_vain())


@contextmanager
def channel_is_down(run):
    person = run.unlucky.person

    def run_an_action():
        card = _accept(run, person, CALL_THE_HOOK)
        run.deployment.until("the action is tried", lambda: _calls_for(run, person, card, True))

    with run.surroundings.misbehaving(person.name, "channel", failing):
        run_an_action()
    with _hanging(run, "channel", run_an_action):
        yield ""


@contextmanager
def _hanging(run, server, provoke):
    """Afterwards the neighbour has to be served from start to end within one hanging call.

    On a busy machine that call may time out first, so there are several tries. If the neighbour
    waits behind it, none can succeed.
    """
    surroundings, name, visits = run.surroundings, run.unlucky.person.name, run.visits

    def calls():
        return surroundings.calls_of(name, server)

    def hang():
        since = tick()
        surroundings.manners[name, server] = hanging()  # The calls that hung until now end.
        provoke()
        run.deployment.until(
            f"a call to the {server} hangs",
            lambda: any(c.hung and c.began > since for c in calls()),
        )

    def is_overtaken():
        return any(call.outlasts(visits[-1]) for call in calls())

    with surroundings.misbehaving(name, server, hanging()):
        hang()
        yield
        if not (visits and is_overtaken()):  # One visit may do for several troubles.
            for attempt in range(MOST_VISITS):
                if attempt or not any(call.hung and not call.ended for call in calls()):
                    hang()
                visits.append(_visit(run, server))
                if is_overtaken():
                    break
        run.unlucky.person.visits.append(visits[-1]._replace(server=server))


def _visit(run, server):
    """The neighbour's feed is read, a card arrives, and its brief reaches device and webhook."""
    person, began = run.neighbour.person, tick()
    briefs = {each.card_id for each in list(person.received) if each.case_id}
    run.neighbour.sync()
    _accept(run, person, PREPARE)

    def has_a_new_brief():
        new = {each.card_id for each in list(person.received) if each.case_id} - briefs
        return any(_calls_for(run, person, card, False) for card in new)

    run.deployment.until(f"a brief arrives while another's {server} hangs", has_a_new_brief)
    return Visit(server, began, tick())


def _accept(run, person, action):
    card = person.propose(action)
    run.deployment.until(
        f"{person.name} has a card", lambda: any(d.card_id == card for d in list(person.received))
    )
    person.answer(card, "accept")
    return card


def _calls_for(run, person, card, is_action):
    calls = run.surroundings.calls_of(person.name, "channel")
    return [call for call in calls if (call.card_id, call.is_action) == (card, is_action)]


HANGS = (model_hangs, feed_fails, channel_is_down)
TROUBLES = (model_talks_nonsense, *HANGS)
