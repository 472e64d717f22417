"""The rest of the load: what a person asks of the services beyond the path of a card."""

import threading
from itertools import count, cycle

from crosspoll_client import ClientError, HookReport
from crosspoll_client.cases import Question
from crosspoll_common import clock
from crosspoll_events.scheduling import TASKS
from tests.chaos.evidence import Input
from tests.chaos.names import MOVES
from tests.chaos.surroundings import model_of

# Some routes count each try against an hourly limit.
RETRY_SECONDS = 2
# By a person's number. A call costs up to about 0.015.
BUDGETS = {
    0: {"safety.monthly_budget_usd": 0.03},
    4: {"safety.questions_budget_usd": 0.02, "safety.learning_budget_usd": 0.01},
    8: {"safety.per_question_cap_usd": 0.01},
}
AMPLE = {f"safety.{name}_budget_usd": 40 for name in ("monthly", "questions", "learning")}


class Errands:
    """One at a time, in a fixed round. Each is repeated until it is acknowledged."""

    def __init__(self, person, surroundings):
        self.person, self._url = person, surroundings.url
        self._numbers, self._tickers, self._tasks = count(1), cycle(MOVES), cycle(TASKS[1:])
        self._due = threading.Event()

    def set_up(self, budget, *, pushes):
        name, request = self.person.name, self.person.request
        settings = {"prediction.model": model_of(name), "research.outside": "alphavantage"}
        hook, feed = {"url": f"{self._url}/channel/{name}"}, f"{self._url}/feed/{name}/calendar.ics"
        request(lambda client: client.change_settings(settings | (budget or {})))
        request(lambda c: c.add_channel("webhook", hook, carries="all" if pushes else "none"))
        request(lambda client: client.add_interest(f"{self._url}/news/{name}/news.xml"))
        self._source = request(lambda client: client.add_source(url=feed)).id
        self.add_document()

    def nudge(self):
        self._due.set()

    def live(self):
        """An errand for each nudge, so that faults find the services at work."""
        errands = (
            *(self.ask, self.add_document, self.learn, self.correct),
            *(self.ask_about_a_price, self.export, self.watch, self.sync),
        )
        for turn in count(self.person.number):
            while not self._due.wait(0.1):
                if self.person.is_told_to_rest:
                    return
            self._due.clear()
            errand = errands[turn % len(errands)]
            try:
                errand()
            except ClientError as error:
                self.person.errors.append(f"{errand.__name__} got {error.status}: {error}")

    def ask(self, text="When does the lease of the warehouse end?"):
        question = Question(question=text, key=f"question-{next(self._numbers)}")
        case = self._request(lambda client: client.open_case(question))
        self.person.requests.append(Input("question", case.id))
        return case.id

    def ask_about_a_price(self):
        """The finance pack takes it, and with that every step."""
        self.ask(f"What is the stock price of ${next(self._tickers)}?")

    def add_document(self):
        number = next(self._numbers)
        text = f"The lease of warehouse {number} ends in May {2030 + number}.".encode()
        added = self._request(lambda client: client.add_document(f"lease-{number}.txt", text))
        self.person.requests.append(Input("document", added.id))

    def learn(self):
        tasks = ("ingestion", next(self._tasks))
        try:
            runs = self._request(lambda client: client.start_learning(*tasks))
        except ClientError as error:
            if error.status == 409:  # A bad event has parked them, and they are told so.
                return
            raise
        self.person.requests += [Input("learning", run.id) for run in runs]

    def correct(self):
        """As often as it takes to teach a taste."""
        command = f"draft-{next(self._numbers)}"
        hooks = [
            HookReport(
                event="correction",
                plugin="mail",
                command=command,
                time=clock.now(),
                original=f"Sales are up by {percent}%. Costs are flat.",
                edited=f"- Sales are up by {percent}%.\n- Costs are flat.",
            )
            for percent in (3, 4, 5)
        ]
        self._request(lambda client: client.observe(*hooks))
        self.person.requests.append(Input("correction", command))

    def export(self):
        batch = self._request(lambda client: client.make_batch())
        self.person.requests.append(Input("export", batch.id))

    def watch(self):
        ticker = next(self._tickers)
        self._request(lambda client: client.watch(ticker))
        self.person.requests.append(Input("ticker", ticker))

    def sync(self):
        self._request(lambda client: client.sync_source(self._source))

    def _request(self, send):
        return self.person.request(send, RETRY_SECONDS)
