"""What safety is measured against. Neither has a rule: both approve whatever they parse."""

import asyncio
import json
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate
from eventsourcing.system import ProcessApplication
from nats.js import api

from crosspoll_common.log import EVENTS
from crosspoll_common.loop import BATCH_SIZE
from crosspoll_events.envelope import Envelope, encode
from crosspoll_events.predictions import PredictionsMade
from crosspoll_events.subjects import event_filter, event_subject

_parse = Envelope[PredictionsMade].model_validate_json


async def floor(client, pool, count):
    """For each batch, one commit, and then all its publishes at once, in no order."""
    jetstream, inbox, waiting = client.jetstream(), client.new_inbox(), asyncio.Queue()
    await pool.execute("DROP TABLE IF EXISTS bare; CREATE TABLE bare (id text, user_id text)")
    config = api.ConsumerConfig(
        name="floor",
        filter_subject=event_filter(type_name=PredictionsMade.name),
        ack_policy=api.AckPolicy.NONE,
        mem_storage=True,
    )
    await jetstream.add_consumer(EVENTS, config)
    await client.subscribe(inbox, cb=waiting.put)
    request = json.dumps({"batch": count}).encode()
    await client.publish(f"$JS.API.CONSUMER.MSG.NEXT.{EVENTS}.floor", request, reply=inbox)
    for start in range(0, count, BATCH_SIZE):
        bodies = [(await waiting.get()).data for _ in range(min(BATCH_SIZE, count - start))]
        events = [_parse(body) for body in bodies]
        await pool.copy_records_to_table("bare", records=[(e.id, e.user) for e in events])
        await asyncio.gather(
            *(
                jetstream.publish(
                    event_subject(event.user, "bare_verdict"),
                    body,
                    headers={"Nats-Msg-Id": f"bare-{event.id}"},
                )
                for event, body in zip(events, bodies, strict=True)
            )
        )


class Predicted(Aggregate):
    def __init__(self, body):
        self.body = body


class Verdict(Aggregate):
    def __init__(self, user, body):
        self.user, self.body = user, body


class Predictor(Application):
    pass


class Safety(ProcessApplication):
    def policy(self, domain_event, processing_event):
        event = _parse(domain_event.body)
        processing_event.collect_events(Verdict(event.user, domain_event.body))


@contextmanager
def process_application(postgres_url, events):
    """Stores the predictions, and gives the work to time. Its log is a table in Postgres."""
    url = urlsplit(postgres_url)
    env = {
        "PERSISTENCE_MODULE": "eventsourcing.postgres",
        "POSTGRES_DBNAME": url.path.lstrip("/"),
        "POSTGRES_HOST": url.hostname,
        "POSTGRES_PORT": str(url.port),
        "POSTGRES_USER": url.username,
        "POSTGRES_PASSWORD": unquote(url.password),
    }
    predictor, safety = Predictor(env), Safety(env)
    try:
        predictor.save(*(Predicted(encode(event).decode()) for event in events))
        safety.follow(predictor.name, predictor.notification_log)
        before = safety.recorder.max_notification_id() or 0
        yield lambda: safety.pull_and_process(predictor.name)
        assert safety.recorder.max_notification_id() == before + len(events)
    finally:
        predictor.close()
        safety.close()
