"""Whole runs, on real servers, against stand-ins for the web and the models."""

import json
import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from crosspoll_common import clock
from crosspoll_common.documents import digest_of
from crosspoll_events.cases import BriefTopic, CaseDeleted, CaseOpened, EvidenceGathered, Inquiry
from crosspoll_events.ingestion import IngestionFinished, InterestAdded, PageSeen
from crosspoll_events.knowledge import DocumentConfirmed, Holding
from crosspoll_events.markets import TickerWatched
from crosspoll_events.spending import SpendRequested
from crosspoll_safety import wiring as safety
from tests.support.gathering import RUN, USER, gathering
from tests.support.models import prompt_of
from tests.support.publishing import rss, story
from tests.support.servers import eventually, running, tell

LOCAL, HOSTED = "ollama:llama3.2:3b", "openai:gpt-5.4-mini"
MARCH = datetime(2026, 3, 2, tzinfo=UTC)


def topic(label):
    return InterestAdded(interest_id=label, kind="topic", label=label)


def titles(ana):
    return sorted(offer.summary.title for offer in ana.offers)


async def test_a_week_with_nothing_new_makes_no_model_call_and_brings_nothing_back(
    resources, monkeypatch
):
    async with gathering(resources, allow_private_sources=True) as ana:
        web, ana.models.says = ana.internet, json.dumps({"keep": [70, 9_999, 1]})
        wire = web.publish("The court sits", story(1, 70), published_at=MARCH)
        reprint = web.publish("Reprinted", f"{wire.text}\nAll rights reserved by the Gazette.")
        tracked = replace(wire, url=f"{wire.url}?utm_source=feed")
        notes = web.publish("My notes", story(2))
        ana.held["mine"] = Holding(
            document_id="mine",
            edition="mine",
            origin="own",
            url="file:///notes.txt",
            title="",
            page_digest=digest_of(notes.text.encode()),
        )
        web.publish("Tides explained", story(3))
        await ana.choose(model=[LOCAL], outside=["tavily"])
        await ana.tell(topic("tides"))
        await ana.follow(web.site.put("/feed", rss(tracked, reprint, notes, wire)))
        await ana.follow(web.publish("Timetable", story(4)).url)

        first = await ana.run()
        assert titles(ana) == ["The court sits", "Tides explained", "Timetable"]
        [kept] = [offer for offer in ana.offers if offer.summary.kind == "news"]
        assert (kept.url, kept.published_at, kept.summary.pack) == (wire.url, MARCH, "law")
        assert kept.summary.text.endswith(wire.text[-70:])
        assert len(kept.summary.text) <= 4_000 < len(wire.text)
        assert first.note == "Left out 2 pages with the text of another."
        assert len(ana.models.calls) == 1

        ana.held.clear()  # As if removed, or evicted.
        late = web.publish("Reprinted late", f"By our staff.\n{wire.text}")
        web.site.put("/feed", rss(late, wire, reprint, notes))
        start = clock.now()
        for run in range(1, 29):
            monkeypatch.setattr(clock, "now", lambda run=run: start + timedelta(hours=6 * run))
            ended = await ana.run()
            assert (ended.changes, ended.problem, ana.offers) == ((), "", [])
        assert len(ana.models.calls) == 1
        assert [each.path for each in web.site.requests].count("/articles/0") == 1


async def test_only_public_typed_questions_become_topics_and_none_outlives_its_case(resources):
    def case(name, brief=None, queries=True, **terms):
        return (
            CaseOpened(case_id=name, inquiry=Inquiry(question=name, **terms), brief=brief),
            EvidenceGathered(case_id=name, focus=name, queries=(name, "narrower") * queries),
        )

    async with gathering(resources, allow_private_sources=True) as ana:
        web = ana.internet
        web.publish("Ferry times", f"About zeppelins. {story(1)}")
        web.publish("AAPL stock rises", story(2))
        await ana.tell(
            *case("zeppelins"),
            *case("private", private=True),
            *case("brief", BriefTopic(card_id="c", title="t", query="q", public=True)),
            *case("answered at hand", queries=False),
            *case("deleted"),
            CaseDeleted(case_id="deleted"),
            TickerWatched(ticker="AAPL"),
        )
        await ana.choose()
        await ana.run()
        assert not any(service.requests for service in web.services)

        await ana.choose(outside=["searxng"])
        await ana.run()
        assert sorted(web.searxng.queries) == ["AAPL stock", "zeppelins"]
        assert web.tavily.requests == web.newsapi.requests == []
        assert {(each.summary.pack, each.summary.topic) for each in ana.offers} == {
            ("finance", "AAPL stock"),
            ("general", ""),
        }
        assert "zeppelins" not in str(await ana.logged(IngestionFinished))


async def test_a_stale_page_is_confirmed_or_replaced_and_a_dead_one_rests(resources):
    async with gathering(resources, allow_private_sources=True) as ana:
        web = ana.internet
        same, changed, _ = (web.publish(f"Tides {n}", story(n)) for n in range(3))
        await ana.choose(outside=["tavily"])
        await ana.tell(topic("tides"))
        await ana.run()
        before = {each.url: each for each in ana.held.values()}
        ana.stale = list(ana.held)
        web.site.put("/articles/1", replace(changed, text=f"{changed.text} It is shut.").html)
        del web.site.pages["/articles/2"]

        ended = await ana.run()
        [offer], old = ana.offers, before[changed.url]
        assert (offer.document_id, offer.summary.topic) == (old.document_id, "tides")
        assert offer.edition != old.edition
        assert offer.summary.text.endswith("It is shut.")
        assert not offer.local_only
        assert [each.edition for each in await ana.logged(DocumentConfirmed)] == [
            before[same.url].edition
        ]
        assert ("404" in ended.note, ended.problem) == (True, "")
        assert "404" not in (await ana.run()).note


async def test_a_failing_source_is_named_and_the_run_fails_only_with_the_last(resources):
    async with gathering(resources) as ana:
        web = ana.internet
        paywalled = web.publish("Members only", story(1), snippet="The pier is shut.")
        del web.site.pages["/articles/0"]
        feed = web.site.put("/s3cr3t", rss(paywalled))
        await ana.choose(outside=["tavily"])
        assert "private" in (await ana.follow(feed, trusted=False)).problem
        assert not web.site.requests
        await ana.follow(feed)
        await ana.tell(topic("piers"))
        web.tavily.status = 500

        ended = await ana.run()
        assert ("Tavily" in ended.note, ended.problem) == (True, "")
        assert [offer.summary.text for offer in ana.offers] == ["The pier is shut."]

        web.site.put("/s3cr3t", "<html>Sign in</html>")
        problem = (await ana.run()).problem
        assert "Tavily" in problem
        assert "not an RSS or Atom feed" in problem
        assert "s3cr3t" not in problem


async def test_a_private_feed_does_not_open_other_private_servers(resources):
    async with gathering(resources) as ana:
        web = ana.internet
        elsewhere = web.publish("Elsewhere", story(1), url=f"{web.jina.url}/admin")
        await ana.choose()
        await ana.follow(web.site.put("/feed", rss(elsewhere)))
        assert "private or local address" in (await ana.run()).note
        assert not web.jina.requests


async def test_a_model_is_paid_once_for_a_page_within_the_budget_and_sees_nothing_local(resources):
    async with (
        safety.service(resources) as purse,
        running(purse, resources),
        gathering(resources, live=False) as ana,
    ):
        web, released = ana.internet, threading.Event()
        ana.models.says = lambda _: str(released.wait(30))
        async with running(ana.service, resources) as runner:
            await ana.choose(model=[HOSTED])
            await ana.follow(web.publish("Minutes", story(1, 70)).url, local_only=True)
            await ana.follow(web.site.put("/feed", rss(web.publish("Public", story(2, 70)))))
            started = await tell(resources, USER, RUN)
            await eventually(lambda: ana.models.calls and ana.logged(PageSeen))
            await runner._loop.sender.workers.close()
        released.set()

        async with running(ana.service, resources):
            assert "not paid for twice" in (await ana.ending(started)).note
            assert {o.summary.title: o.local_only for o in ana.offers} == {
                "Minutes": True,
                "Public": False,
            }
            await ana.choose(model=[HOSTED], safety={"learning_budget_micro_usd": 0})
            web.site.put("/feed", rss(*(web.publish(f"More {n}", story(n, 70)) for n in (3, 4))))
            assert "Shortened 2 pages without the model" in (await ana.run()).note
            assert titles(ana) == ["More 3", "More 4"]

        [call] = ana.models.calls
        assert "Public" in prompt_of(call)
        assert [each.purpose for each in await ana.logged(SpendRequested)] == ["learning"] * 2


async def test_a_followed_page_is_kept_up_to_date_and_a_feed_may_list_sections_of_one(resources):
    async with gathering(resources) as ana:
        web = ana.internet
        page, log = web.publish("Timetable", story(1)), web.publish("Releases", story(2))
        sections = (replace(log, title=v, url=f"{log.url}#{v}", snippet=story(v)) for v in "ab")
        await ana.choose()
        await ana.follow(page.url)
        await ana.follow(web.site.put("/feed", rss(*sections)))
        await ana.run()
        assert {o.url: o.summary.text for o in ana.offers} == {
            page.url: page.text,
            f"{log.url}#a": story("a"),
            f"{log.url}#b": story("b"),
        }
        assert (await ana.run()).note == "Nothing new was found."

        web.site.put("/articles/0", replace(page, text=story(3)).html)
        assert (await ana.run()).changes == ("Updated 1 page that had changed.",)
        await ana.follow(page.url, local_only=True)
        await ana.run()
        assert [(o.summary.text, o.local_only) for o in ana.offers] == [(story(3), True)]
