"""The promises, as rules over one user's story. Each yields what it finds wrong.

They share no code with the services. What `NEVER` finds is beyond repair. What `IN_THE_END`
finds may only be work in progress, so a run waits for it to clear.
"""

from collections import Counter
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from tests.chaos import promises
from tests.chaos.evidence import Input, repeated

OUTCOMES = {"accept": "accepted", "dismiss": "rejected", "edit": "modified"}


class Violation(NamedTuple):
    rule: str
    where: str
    detail: str

    def __str__(self):
        return f"{self.rule}: {self.where}: {self.detail}"


def inputs_are_logged(story):
    logged = set(_logged_inputs(story))
    yield from (f"{each} is not in the log" for each in story.acknowledged if each not in logged)


def inputs_keep_their_order(story):
    logged = list(_logged_inputs(story))
    remaining = iter(logged)
    for each in story.acknowledged:
        if each in logged and each not in remaining:
            yield f"{each} is logged ahead of an input that was acknowledged before it was sent"
            return


def decisions_keep_their_order(story):
    for service in {event.source for event in story.log}:
        places = [e.decided_at for e in story.log if e.source == service and e.decided_at]
        for earlier, later in pairwise(places):
            if later <= earlier:
                yield f"{service} logged its decision {later} after {earlier}"
    proposed = dict.fromkeys(f"plugin:{each.key}" for each in story.all("prediction_proposed"))
    made = dict.fromkeys(p.occurrence_key for p in _predictions(story) if p.rule == "plugin")
    if list(made) != [key for key in proposed if key in made]:
        yield "proposals became predictions in another order than they were logged in"


def deliveries_keep_their_order(story):
    requested = dict.fromkeys(_version(r.delivery) for r in story.all("delivery_requested"))
    sent = dict.fromkeys(_version(each.delivery) for each in story.sent)
    if [v for v in sent if v in requested] != [v for v in requested if v in sent]:
        yield "deliveries were published in another order than they were requested in"
    received = [_version(delivery) for delivery in story.received]
    if received != [version for version in sent if version in received]:
        yield "the device did not get its deliveries once each, in the stream's order"


def one_verdict(story):
    yield from repeated("made", (prediction.id for prediction in _predictions(story)))
    yield from repeated("judged", _verdicts(story))
    yield from repeated("closed", (c.card_id for c in _answered(story, "card_closed")))
    recorded = _answered(story, "feedback_recorded")
    yield from repeated("recorded as feedback", (each.prediction.id for each in recorded))


def one_card(story):
    yield from repeated("sent", ((*_version(d), d.channel) for _, d in story.sent))
    requests = story.all("delivery_requested")
    for version in {_version(d) for _, d in story.sent} - {_version(r.delivery) for r in requests}:
        yield f"{version} was sent, but never requested"
    approved = {(each.card_id, each.attempt) for each in story.all("card_approved")}
    shown = [(request.delivery.card_id, request.attempt) for _, request in _interruptions(story)]
    yield from (f"{card} was shown, but never approved" for card in set(shown) - approved)
    snoozes = Counter(each.card_id for each in story.all("card_snoozed"))
    for card, times in Counter(card for card, _ in shown).items():
        if times > 1 + snoozes[card]:
            yield f"{card} was shown {times} times, and put off {snoozes[card]}"


def limits_hold(story):
    """By the delivery stream's own clock. Nobody changes their limits once cards are flowing."""
    awaited = _awaited(story)  # No limit holds those back.
    if not (times := [at for at, r in _interruptions(story) if r.delivery.card_id not in awaited]):
        return
    safety = story.all("settings_changed")[-1].settings.safety
    for rail, most, seconds in (
        ("daily_limit", safety.max_per_day, 86_400),
        ("hourly_limit", safety.max_per_hour, 3_600),
        ("burst_limit", safety.burst_limit, safety.burst_window_sec),
        ("min_interval", 1, safety.min_interval_sec),
    ):
        spans = (last - first for first, last in zip(times, times[most:], strict=False))
        if any(span < timedelta(seconds=seconds) for span in spans):
            yield f"{rail}: over {most} cards in {seconds} s"


def no_undeserved_refusal(story):
    yield from story.errors


def inputs_take_effect(story):
    made = list(_predictions(story))
    closed = {(each.card_id, each.outcome) for each in story.all("card_closed")}
    withdrawn = {each.card_id for each in story.all("card_withdrawn")}
    for kind, about in story.acknowledged:
        if kind == "proposal":
            done = any(p.occurrence_key == f"plugin:{about}" for p in made)
        elif kind == "meeting":
            title = about.split()[0]
            done = any(p.rule == "meeting_soon" and p.title.split()[0] == title for p in made)
        else:
            done = kind not in OUTCOMES or (about, OUTCOMES[kind]) in closed or about in withdrawn
        if not done:
            yield f"nothing came of {kind} {about}"


def work_is_finished(story):
    judged = {*_verdicts(story), *((h.prediction.id, 1) for h in story.all("prediction_held"))}
    yield from (f"{p.id} has no verdict" for p in _predictions(story) if (p.id, 1) not in judged)
    handled = {r.delivery.card_id for r in story.all("delivery_requested")}
    handled |= {each.card_id for each in story.all("card_withdrawn")}
    for card in {each.card_id for each in story.all("card_approved")} - handled:
        yield f"{card} was approved, but never requested"
    sent = {_version(each.delivery) for each in story.sent}
    lapsed = {each.card_id for each in story.all("delivery_lapsed")}
    for request in story.all("delivery_requested"):
        if _version(request.delivery) not in sent and request.delivery.card_id not in lapsed:
            yield f"{_version(request.delivery)} was requested, but never sent"
    recorded = {each.card_id for each in _answered(story, "feedback_recorded")}
    for card in {each.card_id for each in _answered(story, "card_closed")} - recorded:
        yield f"{card} was answered, but no feedback was recorded"


def the_device_is_current(story):
    def showing(deliveries):
        latest = {delivery.card_id: delivery for delivery in deliveries}.values()
        return {_version(d) for d in latest if d.kind != "withdraw" and d.expires_at > story.now}

    due, shown = showing(each.delivery for each in story.sent), showing(story.received)
    yield from (f"the device lacks {version}" for version in due - shown)
    yield from (f"the device still shows {version}" for version in shown - due)


NEVER = (
    inputs_are_logged,
    inputs_keep_their_order,
    decisions_keep_their_order,
    deliveries_keep_their_order,
    one_verdict,
    one_card,
    limits_hold,
    no_undeserved_refusal,
    *promises.NEVER,
)
IN_THE_END = (inputs_take_effect, work_is_finished, the_device_is_current, *promises.IN_THE_END)


def check(stories, rules=NEVER + IN_THE_END):
    return [
        Violation(rule.__name__, user, detail)
        for rule in rules
        for user, story in stories.items()
        for detail in rule(story)
    ]


def differences(reports):
    """What `replay --verify` found, from each service's last report."""
    return [
        Violation("replay_verifies", report["service"], f"{table['table']}: {table['examples']}")
        for report in reports
        for table in report["tables"]
        if table["differing"]
    ]


def _logged_inputs(story):
    for event in story.log:
        match event.type, event.data:
            case "prediction_proposed", proposal:
                yield Input("proposal", proposal.key)
            case "card_answered", said:
                yield Input(said.answer, said.card_id)
            case "settings_changed", changed:
                yield Input("setting", str(changed.settings.delivery.snooze_min))
            case "source_read", read:
                yield from (Input.meeting(each.summary, each.start) for each in read.events)


def _predictions(story):
    return (each for made in story.all("predictions_made") for each in made.predictions)


def _verdicts(story):
    yield from ((s.prediction.id, s.attempt) for s in story.all("prediction_suppressed"))
    yield from ((p.id, a.attempt) for a in story.all("card_approved") for p in a.predictions)


def _answered(story, event_type):
    return [each for each in story.all(event_type) if each.outcome != "expired"]


def _awaited(story):
    """The cards that bring a brief that was asked for, or the result of an action."""
    keys = {f"brief:{each.case_id}" for each in story.all("brief_requested")}
    keys |= {f"result:{each.card_id}" for each in story.all("action_requested")}
    approved = story.all("card_approved")
    return {a.card_id for a in approved if all(p.occurrence_key in keys for p in a.predictions)}


def _interruptions(story):
    """When each card was first on the stream, and the request for it."""
    waiting = {_version(r.delivery): r for r in story.all("delivery_requested")}
    for at, delivery in story.sent:
        if delivery.kind == "card" and (request := waiting.pop(_version(delivery), None)):
            yield at, request


def _version(delivery):
    return delivery.card_id, delivery.revision
