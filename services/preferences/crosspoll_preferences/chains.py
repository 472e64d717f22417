"""Joins links into workflows, and offers each once as a card."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from pydantic import BaseModel, Field

from crosspoll_events.cards import CardRaised
from crosspoll_events.envelope import derived_id
from crosspoll_events.predictions import Action, Prediction
from crosspoll_events.preferences import Hook, Preference, WorkflowStep
from crosspoll_preferences import lifecycle
from crosspoll_preferences.links import WITHIN, Link, Run, Step, tally
from crosspoll_preferences.wording import chain_in_words

RULE = "workflow"
MOST_STEPS = 4
MOST_RUNS = 300
MOST_LINKS = 300
MOST_CHAINS = 100
WORTH_AN_OFFER = 0.7
OFFER_LASTS = timedelta(days=1)


class Chains(BaseModel):
    runs: list[Run] = Field(default_factory=list)
    """The latest, in order of time. A late report takes its place among them."""
    settled: list[Link] = Field(default_factory=list)
    """What the runs before those came to."""
    known: dict[str, Preference] = Field(default_factory=dict)
    likelihoods: dict[str, float] = Field(default_factory=dict)
    """Of each chain that is active: that its least likely link holds next time."""
    offered: list[str] = Field(default_factory=list)

    def add(self, hooks: Iterable[Hook], now: datetime) -> None:
        self.runs += (
            Run((h.plugin, h.command), h.time, h.outcome == "success", now, h.company, h.contact)
            for h in hooks
        )
        self.runs.sort(key=lambda run: run.time)
        if (surplus := len(self.runs) - MOST_RUNS) > 0:
            links = tally(self.settled, self.runs, surplus)
            links.sort(key=lambda link: (link.status == "active", link.last_seen))
            self.settled, self.runs = links[-MOST_LINKS:], self.runs[surplus:]
        self._join()

    def drop(self, doomed: Callable[[Step, datetime], bool]) -> None:
        """The runs and links with such a step, reported at such a time."""
        self.runs = [run for run in self.runs if not doomed(run.step, run.reported_at)]
        self.settled = [
            link
            for link in self.settled
            if not (doomed(link.source, link.last_seen) or doomed(link.target, link.last_seen))
        ]
        self._join()

    def offers(self, cause: str, now: datetime) -> Iterator[CardRaised]:
        for chain in self.known.values():
            is_new = chain.status == "active" and chain.id not in self.offered
            likelihood = self.likelihoods.get(chain.id, 0)
            is_due = likelihood >= WORTH_AN_OFFER and now - chain.last_seen < OFFER_LASTS
            if is_new and is_due and not self._may_grow(chain, now):
                yield CardRaised(prediction=_card(chain, likelihood, cause, now))

    def note_offer(self, card: Prediction) -> None:
        self.offered = [*self.offered, offered_in(card)][-10 * MOST_CHAINS :]

    def _may_grow(self, chain: Preference, now: datetime) -> bool:
        """The person is in the middle of it, and one more step would make it a longer one."""
        last = steps_of(chain)[-1]
        if len(chain.steps) == MOST_STEPS or not self.runs:
            return False
        return (self.runs[-1].step == last and abs(now - self.runs[-1].time) < WITHIN) and any(
            link.source == last
            and link.target not in steps_of(chain)
            and link.confirmations == lifecycle.SHOWN_TIMES - 1
            for link in tally(self.settled, self.runs)
        )

    def _join(self) -> None:
        ruled_on = {key: chain for key, chain in self.known.items() if chain.reviewed}
        refused = [steps_of(chain) for chain in ruled_on.values() if not chain.in_force]
        found, self.likelihoods = {}, {}
        for path in _paths(tally(self.settled, self.runs)):
            chain = _chain(path)
            if any(_extends(steps_of(chain), steps) for steps in refused):
                continue
            if chain.in_force:
                self.likelihoods[chain.id] = round(min(link.likelihood for link in path), 4)
            if review := ruled_on.get(chain.id):
                chain = lifecycle.reviewed(chain, approved=review.in_force)
            found[chain.id] = chain
        self.known = lifecycle.trimmed(ruled_on | found, MOST_CHAINS)


def steps_of(chain: Preference) -> list[Step]:
    return [(step.plugin, step.command) for step in chain.steps]


def offered_in(card: Prediction) -> str:
    return card.topic_key.removeprefix(f"{RULE}:")


def _extends(steps: list[Step], part: list[Step]) -> bool:
    return steps != part and any(steps[at : at + len(part)] == part for at in range(len(steps)))


def _paths(links: Sequence[Link]) -> Iterator[list[Link]]:
    """Each step leads to one other: the nearest that it reliably leads to."""

    def merit(link: Link) -> tuple[bool, float, float]:
        nearness = -link.runs_apart / link.confirmations
        if link.status == "active":
            return True, nearness, link.confidence
        return False, link.confirmations * link.confidence, nearness

    best = {link.source: link for link in sorted(links, key=merit)}
    formed = {step: link for step, link in best.items() if link.status == "active"}
    targets = {link.target for link in formed.values()}
    walked: set[Step] = set()
    # Steps that nothing leads to come first. What is left after those is a circle.
    for start in sorted(formed, key=lambda step: (step in targets, -formed[step].confirmations)):
        path, steps = [], [start]
        while (link := formed.get(steps[-1])) and link.target not in steps:
            path.append(link)
            steps.append(link.target)
        if start not in walked:
            walked.update(steps)
            yield from (
                path[at : at + MOST_STEPS - 1] for at in range(0, len(path), MOST_STEPS - 1)
            )
    yield from ([link] for step, link in best.items() if step not in formed)


def _chain(path: Sequence[Link]) -> Preference:
    names = [path[0].source, *(link.target for link in path)]
    steps = tuple(WorkflowStep(plugin=plugin, command=command) for plugin, command in names)
    description, instruction = chain_in_words(steps)
    weakest = min(path, key=lambda link: (link.confidence, link.confirmations))
    chain = Preference(
        id=derived_id("workflow", *(part for name in names for part in name)),
        type="workflow",
        plugin=steps[0].plugin,
        command=steps[0].command,
        company=path[0].company,
        contact=path[0].contact,
        description=description,
        instruction=instruction,
        steps=steps,
        last_seen=min(link.last_seen for link in path),
    )
    return lifecycle.counted(chain, weakest.confirmations, weakest.rejections)


def _card(chain: Preference, likelihood: float, cause: str, now: datetime) -> Prediction:
    text = f"You often run {chain.description}. Keep that as a workflow, so each offers the next?"
    return Prediction(
        id=derived_id("prediction", cause, chain.id),
        timestamp=now,
        expires_at=now + OFFER_LASTS,
        title="A workflow of yours",
        prediction=text,
        action=Action(type="suggest", payload={"suggestion": chain.description}),
        reasoning=f"Each step followed the last within five minutes, {chain.confirmations} times.",
        based_on=("your plugins",),
        confidence=likelihood,
        urgency="whenever",
        category="suggestion",
        rule=RULE,
        occurrence_key=f"{RULE}:{chain.id}",
        topic_key=f"{RULE}:{chain.id}",
    )
