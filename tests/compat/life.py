"""One person's use of every service, through the client."""

import json
from contextlib import closing
from datetime import timedelta
from types import SimpleNamespace

from crosspoll_client import HookReport, Proposal
from crosspoll_client import observations as seen
from crosspoll_client.learned import PlaceNaming
from crosspoll_common import clock
from crosspoll_events.accounts import IdentityLinked
from crosspoll_events.predictions import Action
from tests.support.answering import UNHURRIED, sent
from tests.support.calendars import ORGANISER, calendar, just_ended, meeting, own_with
from tests.support.carriers import Receiver
from tests.support.models import prompt_of
from tests.support.publishing import rss, story
from tests.support.scenarios import plays_along
from tests.support.stack import wait_for
from tests.support.trials import BETTER, coached
from tests.support.twins import log, promote

WHILE_MODELS_LOAD = 600
MODEL = "claude-haiku"


class Life:
    def __init__(self, persona, stack, client, outside):
        self.persona, self.stack, self.client, self.outside = persona, stack, client, outside
        self.lasting, self.passing = persona.lasting, persona.passing

    def live(self):
        self.client.change_settings(UNHURRIED | {"email": ORGANISER, "learning.enabled": "off"})
        identity = IdentityLinked(issuer="https://id.example", subject=self.lasting)
        log(self.stack, self.persona, identity)
        self.move_about()
        self.meet()
        self.answer_cards()
        self.use_a_plugin()
        self.hear_from_the_twin()
        self.ask()
        self.follow_the_news()
        self.teach()
        self.client.change_settings({}, reset=["prediction.model", "research.model"])

    def move_about(self):
        client, now = self.client, clock.now()
        days = [now - timedelta(days=n, hours=3) for n in range(1, 11)]
        client.import_history(
            seen.History(
                activities=[seen.PastActivity(action=f"{self.passing} run", time=d) for d in days],
                visits=[
                    seen.PastVisit(start=day, end=day + timedelta(hours=1), lat=10.5, lng=20.5)
                    for day in days[:3]
                ],
            )
        )
        client.name_place(PlaceNaming(label=f"{self.lasting} yard", lat=11.5, lng=21.5))
        lunch, task = f"{self.passing} lunch", f"Post the {self.passing} letter"
        client.push(
            seen.Did(action=f"{self.passing} run"),
            seen.Position(lat=11.5, lng=21.5),
            seen.WeatherReport(condition=f"{self.passing} fog"),
            seen.CalendarReport(events=[seen.EventReport(title=lunch, start=days[0], end=days[0])]),
            seen.TasksReport(tasks=[seen.TaskReport(title=task, completed_at=now)]),
        )
        wait_for(lambda: client.routines().routines)

    def meet(self):
        client, guest = self.client, f"Sarah {self.lasting}"
        client.upload_source("past.ics", calendar(just_ended(f"{self.lasting} budget", guest)))
        note = f"Sarah will approve the {self.lasting} budget once travel is cut by 15 percent."
        client.answer(self._card("meeting_note").id, "accept", text=note)
        wait_for(client.documents, WHILE_MODELS_LOAD)
        client.push(seen.Said(role="other", author=guest, text=f"The {self.passing} trip is off."))
        soon = meeting("Catch-up", clock.now() + timedelta(minutes=14), *own_with(guest))
        client.upload_source("coming.ics", calendar(soon))
        client.answer(self._card("meeting_soon").id, "accept")
        client.answer(self._card("brief").id, "accept")

    def answer_cards(self):
        client = self.client
        with Receiver() as receiver:
            client.add_channel("webhook", receiver.options)
            test = client.send_test_card("webhook")
            wait_for(lambda: receiver.requests)
            client.answer(test, "accept")
            client.remove_channel("webhook")
        client.add_device("phone")
        walk, stairs, rent, tea = (
            sent(client, text.format(self.passing))
            for text in ("Walk in {} park.", "Kindly use the {} stairs.", "Pay {} rent.", "{} tea?")
        )
        with closing(client.listen(device="laptop")) as arrivals:
            next(arrivals), next(arrivals)
        client.seen(walk, asked_why=True)
        client.answer(walk, "accept")
        client.answer(stairs, "edit", text=f"{self.passing} stairs → today 🐝")
        client.answer(rent, "dismiss", reason="already_done")
        client.answer(tea, "later", minutes=60)
        client.answer(tea, "dismiss", reason="bad_timing")
        client.answer(sent(client, f"Sell {self.lasting} jam."), "dismiss", reason="never_again")

        doubt = client.propose(Proposal(key="doubt", text=f"{self.passing} odds", confidence=0.3))
        wait_for(lambda: doubt in [card.id for card in client.cards(held_back=True)])
        client.want(doubt)
        timer = Action(type="execute", payload={"command": "set_timer", "args": {"minutes": 0.01}})
        eggs = client.propose(Proposal(key="eggs", text=f"Time {self.passing} eggs?", action=timer))
        wait_for(lambda: eggs in [card.id for card in client.cards()])
        client.answer(eggs, "accept")
        wait_for(lambda: any("time is up" in card.title for card in client.cards()))

    def use_a_plugin(self):
        client = self.client
        client.issue_token(name="mail", scope="plugin")
        client.issue_token(name="lost")
        client.revoke_token(next(each.id for each in client.tokens() if each.name == "lost"))
        for n in range(3):
            lines = f"{self.passing} sales are up {n}.", "Costs are flat."
            edit = {"original": " ".join(lines), "edited": "\n".join(f"- {x}" for x in lines)}
            edit["time"] = clock.now()
            client.observe(HookReport(event="correction", plugin="mail", command="draft", **edit))
        client.review_pattern(wait_for(client.patterns)[0].id, approved=True)
        client.grant("mail", "send", "suggest")
        client.decide("mail", "send")

    def hear_from_the_twin(self):
        text = f"Take the {self.passing} ferry."
        guess = {"prediction": text, "action_type": "suggest", "action": text, "about": ""}
        guess |= {
            "confidence": 0.9,
            "urgency": "soon",
            "category": "suggestion",
            "reasoning": "So.",
        }
        self.outside.models.says = json.dumps({"predictions": [guess]})
        self.client.change_settings({"prediction.model": MODEL})
        self.client.push(seen.SignalReport(name="roads", text=f"The {self.passing} road is shut"))
        [card] = wait_for(lambda: [c for c in self.client.cards() if c.prediction == text], 300)
        self.client.answer(card.id, "edit", text=f"{self.passing} ferry.")
        self.client.change_settings({}, reset=["prediction.model"])

    def ask(self):
        client, internet = self.client, self.outside.internet
        client.add_document("hours.md", f"The {self.lasting} museum opens at nine.".encode())
        internet.reset()
        for site, metres in (("wrong", 141), ("first", 41), ("second", 41)):
            text = f"The {self.passing} tower is {metres} metres tall, says the {site} guide."
            internet.publish("A tower", text, url=f"https://{site}.example/{self.passing}")
        client.change_settings({"research.outside": "tavily,jina"})
        client.ask(f"How tall is the {self.passing} tower?", mode="solo")

        self.outside.models.says = _a_researcher
        client.change_settings({"research.model": MODEL, "research.outside": "alphavantage"})
        case = client.ask(f"When does the {self.lasting} museum open?", mode="deep")
        client.rate_case(case.id, 5, f"Good for the {self.passing} trip.")
        client.edit_case(case.id, f"At nine, in {self.passing} time.")
        question = f"What if {self.passing} bus fares double?"
        simulation = client.submit_simulation(question=question, rounds=2)
        *_, ended = client.follow_simulation(simulation.id)
        assert ended.status == "completed", ended
        client.chat_with_simulation(simulation.id, f"Why in {self.passing}?")

    def follow_the_news(self):
        client, internet, ticker = self.client, self.outside.internet, self.persona.ticker
        self.outside.markets.move(ticker, -7.5)
        client.watch(ticker)
        client.answer(self._card("large_move").id, "accept")
        fact = f"The {self.lasting} footbridge reopens on 3 May.\n{story(1, 70)}"
        feed = internet.site.put(f"/{ticker}", rss(internet.publish("A footbridge", fact)))
        followed = client.add_interest(feed)
        client.run_learning("ingestion")
        wait_for(lambda: client.learned_documents().documents)
        # Its address is a stand-in's, which a restored stack must not call.
        client.remove_interest(followed.id)
        client.add_interest(f"{self.lasting} ferries")

    def teach(self):
        client = self.client
        client.edit_prompt("synthesizer", BETTER)
        client.try_prompt("synthesizer", 2)
        client.run_learning("cleanup", "patterns", "skills", "prompts")
        client.promote_prompt("synthesizer", 2)
        client.make_batch()
        person = SimpleNamespace(name=self.persona.name, client=client)
        promote(self.stack, person, f"Weights that know {self.passing}".encode())

    def _card(self, rule):
        def found():
            return next((card for card in self.client.cards() if card.rule == rule), None)

        return wait_for(found, WHILE_MODELS_LOAD)


def _a_researcher(request):
    if (said := plays_along(request)) != "{}" or "museum" not in prompt_of(request):
        return said
    return coached()(request)
