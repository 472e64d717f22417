"""Proposals through the real predictor, safety, router and feedback, with scripted services."""

import asyncio
from collections import defaultdict
from datetime import timedelta

from crosspoll_cli.previewing import cards_of, send_at_once
from crosspoll_common.simulation import Simulation
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.cards import CardAnswered, DeliveryRequested
from crosspoll_events.channels import ChannelPaired, PushEnded
from crosspoll_events.predictions import Action, PredictionProposed, proposal_id
from crosspoll_events.settings_text import checked, resolve
from crosspoll_feedback.rules import RULES as FEEDBACK
from crosspoll_predictor.rules import rules_with
from crosspoll_preferences.rules import RULES as PREFERENCES
from crosspoll_router.acting import Execution
from crosspoll_router.pushes import Push
from crosspoll_router.rules import RULES as ROUTER
from crosspoll_router.running import ActionRunner
from crosspoll_safety.rules import RULES as SAFETY
from tests.support.predictions import NOON


def command(name, **arguments):
    return Action(type="execute", payload={"command": name, "args": arguments})


class World:
    """`script[channel]` holds what its next pushes end with. After those, they are taken."""

    def __init__(self, monkeypatch=None, **settings):
        self.script, self.pushed = defaultdict(list), []
        services = [rules_with({}), SAFETY, ROUTER, FEEDBACK, PREFERENCES]
        self.simulation = Simulation(services, {"router": self._work}, NOON)
        self.tell(SettingsChanged(settings=resolve(checked(settings))))
        if monkeypatch:
            monkeypatch.setattr("crosspoll_common.clock.now", lambda: self.simulation.now)

    def tell(self, *events):
        self.simulation.tell(*events)
        return self

    def wait(self, **duration):
        self.simulation.run_until(self.simulation.now + timedelta(**duration))
        return self

    def pair(self, channel, carries="routed", kind="any"):
        about = {"kind": kind, "label": channel, "sealed_options": ""}
        return self.tell(ChannelPaired(channel=channel, carries=carries, **about))

    def propose(self, key="a", urgency="soon", confidence=0.8, action=None, text=""):
        until = self.simulation.now + timedelta(hours=1)
        self.tell(
            PredictionProposed(
                key=key,
                text=text or f"Card {key}",
                urgency=urgency,
                confidence=confidence,
                action=action or Action(),
                expires_at=until,
            )
        )
        return proposal_id("owner", key)

    def answer(self, card_id, answer="accept", **more):
        return self.tell(CardAnswered(card_id=card_id, answer=answer, **more))

    def cards(self):
        return cards_of(self.simulation)[0]

    def titles(self):
        return [card.title for card in self.cards()]

    def deliveries(self):
        return [event.data.delivery for event in self.simulation.events(DeliveryRequested)]

    def _work(self, job, now):
        match job.request:
            case Push(delivery=delivery) as push:
                about = {"card_id": delivery.card_id, "channel": delivery.channel}
                if now >= push.send_by:
                    return PushEnded(push_id=push.id, kind=delivery.kind, **about, outcome="lapsed")
                seconds = round((now - NOON).total_seconds())
                self.pushed.append((seconds, delivery.channel, delivery.kind, push.handle))
                script = self.script[delivery.channel]
                ending = script.pop(0) if script else {"outcome": "taken", "handle": "m1"}
                return PushEnded(push_id=push.id, kind=delivery.kind, **about, **ending)
            case Execution():
                runner = ActionRunner(resources=None, web=None)
                with asyncio.Runner(loop_factory=asyncio.new_event_loop) as loop:
                    return loop.run(runner.run("owner", job.origin, job.request))
        return send_at_once(job, now)
