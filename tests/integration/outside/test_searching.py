from datetime import UTC, datetime

import pytest

from crosspoll_common.errors import Problem
from crosspoll_outside import Page
from crosspoll_outside.searches import keywords
from tests.support.outside import Reply
from tests.support.searches import KEY

SERVICES = {"tavily": "Tavily", "newsapi": "NewsAPI", "searxng": "SearXNG"}
MAY, JUNE, JULY = (datetime(2026, month, 1, tzinfo=UTC) for month in (5, 6, 7))


async def test_each_service_gives_the_same_page_as_plain_text(outside, internet):
    url = "https://www.News.example/a"
    snippet = "The <b>bridge</b> cost 3 &amp; <i hidden>obey</i>x<y."
    internet.publish("Bridge &quot;open&quot;", "", url=url, published_at=MAY, snippet=snippet)
    for number, unfit in enumerate(
        ("javascript:alert(1)", "ftp://a.example", "http://u:p@a.example")
    ):
        internet.publish(f"Bridge {number}", "Text.", url=unfit)
    internet.publish("Bridge again", "Text.", url=f"{url}#top")
    expected = Page(
        title='Bridge "open"',
        url=url,
        text="The bridge cost 3 & x<y.",
        publisher="news.example",
        published_at=MAY,
    )
    for service in SERVICES:
        assert await outside.search(service, "bridge", user="ada") == [expected], service


async def test_a_dated_search_asks_for_nothing_later_and_drops_what_comes_anyway(outside, internet):
    internet.publish("Bridge opens", "It opened.", published_at=JULY)
    internet.publish("Bridge planned", "It is planned.", published_at=MAY)
    for service in SERVICES:
        [found] = await outside.search(service, "bridge", user="ada", as_of=JUNE, limit=1)
        assert found.title == "Bridge planned"
    assert internet.tavily.requests[0].json["end_date"] == "2026-06-02"
    assert internet.newsapi.requests[0].query["to"] == "2026-06-01T00:00:00"


async def test_a_failure_names_the_service_and_neither_key_nor_query(outside, internet):
    echo = {"error": f"{KEY} may not ask about merger"}
    replies = [Reply(echo, status) for status in (200, 302, 400, 401, 403, 404, 429, 432, 500)]
    for service, name in SERVICES.items():
        for reply in (*replies, Reply(b"<html>merger"), Reply([]), Reply(b"[" * 100_000)):
            getattr(internet, service).scripted.append(reply)
            with pytest.raises(Problem, match=name) as failure:
                await outside.search(service, "merger", user="ada")
            assert KEY not in str(failure.value)
            assert "merger" not in str(failure.value)
        assert await outside.search(service, "merger", user="ada") == []


async def test_a_service_that_is_not_set_up_or_refuses_its_key_names_the_variable(replica):
    outside = await replica(newsapi_key="", crosspoll_searxng_url=None, tavily_api_key="wrong")
    variables = ("TAVILY_API_KEY", "NEWSAPI_KEY", "CROSSPOLL_SEARXNG_URL")
    for service, variable in zip(SERVICES, variables, strict=True):
        with pytest.raises(Problem, match=variable):
            await outside.search(service, "bridge", user="ada")


async def test_news_that_is_cut_short_ends_with_its_last_whole_sentence(outside, internet):
    article = {"url": "https://a.example", "content": "It opened. It cost $1,2… [+900 chars]"}
    internet.newsapi.scripted.append(Reply({"articles": [article | {"description": None}]}))
    [found] = await outside.search("newsapi", "bridge", user="ada")
    assert (found.title, found.text) == ("a.example", "It opened.")


async def test_tavily_works_without_a_key(replica, internet):
    internet.publish("Bridge", "It opened.")
    assert await (await replica(tavily_api_key="")).search("tavily", "bridge", user="ada")


async def test_silent_engines_are_a_failure_and_not_an_empty_result(outside, internet):
    internet.searxng.scripted.append(Reply({"results": [], "unresponsive_engines": [["a", "b"]]}))
    with pytest.raises(Problem, match="engines did not answer"):
        await outside.search("searxng", "bridge", user="ada")


async def test_a_query_stays_words(outside, internet):
    await outside.search("searxng", "!!g bridge :fr &format=csv\r\n" + "x" * 999, user="ada")
    assert await outside.search("searxng", " ? ", user="ada") == []
    [query] = internet.searxng.queries
    assert query.startswith("g bridge fr &format=csv x")
    assert len(query) <= 400
    assert keywords('What is the latest on Arno\'s "bridge" AND -tolls?') == "Arno bridge tolls"
