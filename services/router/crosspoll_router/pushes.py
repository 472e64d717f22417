"""Each paired channel's queue: what waits for it, when to try again, and how it is doing."""

from datetime import datetime, timedelta

from pydantic import BaseModel, Field

from crosspoll_events.cards import Delivery
from crosspoll_events.channels import ChannelPaired, PushEnded
from crosspoll_events.envelope import Origin
from crosspoll_events.model import Model

RETRY_AFTER = tuple(timedelta(seconds=seconds) for seconds in (2, 10, 30, 120))
LONGEST_PAUSE = timedelta(hours=6)
MOST_HANDLES = 50


class Push(Model):
    """A job: one try at handing a delivery to a channel's service."""

    id: str
    channel: ChannelPaired
    delivery: Delivery
    """Already worded for its format."""
    attempt: int
    """Of the card. A single-use token is good for this one alone."""
    handle: str
    """For an update or a withdrawal, what the service called the card when it took it."""
    send_by: datetime


class Waiting(BaseModel):
    origin: Origin
    delivery: Delivery
    attempt: int
    send_by: datetime
    tries: int = 0

    @property
    def id(self) -> str:
        return f"{self.origin.id}/{self.delivery.channel}/{self.tries}"


class Channel(BaseModel):
    pairing: ChannelPaired
    queue: list[Waiting] = Field(default_factory=list)
    resume_at: datetime | None = None
    handles: dict[str, str] = Field(default_factory=dict)
    """Of the cards that it has taken, by their ids."""
    taken_at: datetime | None = None
    problem: str | None = None
    gone: bool = False

    def next_push(self) -> tuple[Origin, Push] | None:
        if self.resume_at or not self.queue:
            return None
        first = self.queue[0]
        return first.origin, Push(
            id=first.id,
            channel=self.pairing,
            delivery=first.delivery,
            attempt=first.attempt,
            handle=self.handles.get(first.delivery.card_id, ""),
            send_by=first.send_by,
        )

    def enqueue(self, waiting: Waiting) -> None:
        """News of a card replaces a copy that is still waiting to be tried."""
        card_id, kind = waiting.delivery.card_id, waiting.delivery.kind
        stale = self._take_back(card_id)
        if kind == "update" and any(each.delivery.kind == "card" for each in stale):
            waiting.delivery = waiting.delivery.model_copy(update={"kind": "card"})
            waiting.send_by = stale[0].send_by
        if not self.gone:
            self.queue.append(waiting)
            self._drop_news_of_nothing()

    def give_up_on(self, card_id: str) -> None:
        """The card has reached the person another way."""
        self.queue = [
            each
            for each in self.queue
            if not (each.tries and (each.delivery.card_id, each.delivery.kind) == (card_id, "card"))
        ]
        self._drop_news_of_nothing()

    def take_result(self, ended: PushEnded, now: datetime) -> bool:
        """Returns whether it is the first result of the push that was under way."""
        if not self.queue or self.queue[0].id != ended.push_id:
            return False
        first, pause = self.queue[0], ended.retry_at and min(ended.retry_at, now + LONGEST_PAUSE)
        if ended.outcome == "failed" and first.tries < len(RETRY_AFTER):
            pause = max(pause or now, now + RETRY_AFTER[first.tries])
            first.tries += 1
        else:
            del self.queue[0]
        self.resume_at = pause
        if self.queue and self.queue[0] is first:
            self._apply_news_of(ended.card_id)
        if ended.outcome == "taken":
            self.taken_at, self.problem = now, None
            handle = self.handles.pop(ended.card_id, "")
            if ended.kind != "withdraw":
                kept = [*self.handles.items(), (ended.card_id, ended.handle or handle)]
                self.handles = dict(kept[-MOST_HANDLES:])
        elif ended.outcome != "lapsed":
            self.problem = ended.problem
        if ended.outcome == "gone":
            self.gone, self.queue = True, []
        self._drop_news_of_nothing()
        return True

    def wake(self, now: datetime) -> None:
        if self.resume_at and self.resume_at <= now:
            self.resume_at = None

    def _apply_news_of(self, card_id: str) -> None:
        """It came while the first was under way, and so could not replace it then."""
        if news := [each for each in self.queue[1:] if each.delivery.card_id == card_id]:
            self.queue.remove(news[-1])
            self.enqueue(news[-1])

    def _take_back(self, card_id: str) -> list[Waiting]:
        under_way = 0 if self.resume_at else 1
        stale = [each for each in self.queue[under_way:] if each.delivery.card_id == card_id]
        self.queue = [each for each in self.queue if each not in stale]
        return stale

    def _drop_news_of_nothing(self) -> None:
        """An update of a card that the service never took would show as a new one."""
        while self.queue and (first := self.queue[0].delivery).kind != "card":
            if first.card_id in self.handles:
                break
            del self.queue[0]
