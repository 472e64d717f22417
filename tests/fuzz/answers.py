"""The readers of what sites, services, devices and models send."""

from datetime import timedelta

import httpx
from pydantic import BaseModel
from pydantic_core import to_json

from crosspoll_collector.connectors import openclaw_node
from crosspoll_collector.connectors.caldav import dav
from crosspoll_collector.connectors.openclaw import turns, wording
from crosspoll_collector.connectors.weather.open_meteo import forecast_in
from crosspoll_gateway import owntracks
from crosspoll_learning_scheduler.ingestion.addresses import canonical
from crosspoll_learning_scheduler.ingestion.feeds import feed_in
from crosspoll_llm.extraction import extract
from crosspoll_llm.failure import Failure
from crosspoll_outside.extraction import page_from_html, snippet_text
from crosspoll_outside.pages import Fetched
from tests.fuzz.target import NOW, target

URL = "https://example.com/news"


@target(
    '<html><head><meta charset="latin-1"><title>Rates</title><style>/* a */ .x{display:none}'
    '</style><meta name="date" content="2026-03-04"></head><body><h1>Rates &#x41;</h1>'
    '<p class="x">Hidden</p><p style="font-size:0">No</p><table><tr><td>5%</td></tr></table>'
    "<p>They <b>rose</b> again.</p></body></html>"
)
def web_page(content):
    to_json(page_from_html(content, URL))


@target("Rates <b>rose</b> &amp; fell < 5% &#8212; <!-- a --><p hidden>no</p>", text=True)
def snippet(text):
    snippet_text(text).encode()


@target(
    '<?xml version="1.0"?><rss><channel><title>News & more</title><item><title>One</title>'
    "<link>/a?utm_source=x</link><pubDate>Wed, 04 Mar 2026 08:30:00 GMT</pubDate>"
    "<description><![CDATA[<p>Text &#233;</p>]]></description></item></channel></rss>",
    '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="https://example.com/b#c"/>'
    '<updated>2026-03-04T08:30:00Z</updated><content type="html">&lt;b>Hi</content></entry></feed>',
)
def feed(content):
    for entry in feed_in(Fetched(URL, "", content)).entries:
        to_json(entry)
        canonical(entry.page.url)


@target(
    '<multistatus xmlns="DAV:"><response><href>/cal/a.ics</href><propstat><prop>'
    "<displayname>Work&#1;</displayname></prop><status>HTTP/1.1 200 OK</status></propstat>"
    "</response></multistatus>"
)
def caldav(content):
    for resource in dav._resources(httpx.URL(URL), httpx.Response(207, content=content)):
        assert resource.url.host == "example.com"
        resource.texts("d:displayname")


@target({"hourly": {"time": [1796115600], "precipitation": [0.4], "weather_code": [61]}})
def forecast(content):
    to_json(forecast_in(content))


@target({"_type": "location", "tst": 1796115600, "lat": 52.5, "lon": 13.4, "acc": 9, "vel": 4})
def owntracks_report(content):
    to_json(owntracks.fix_in(content, NOW))


@target(
    'banner\n{"payload": {"lat": 52.5, "lon": 13.4, "timestamp": "2026-12-01T08:00:00Z"}}',
    text=True,
    largest=openclaw_node.MOST_OUTPUT,
)
def node_position(text):
    to_json(openclaw_node.fix_in(text, NOW))


@target(
    {
        "type": "message",
        "timestamp": "2026-12-01T08:00:00Z",
        "message": {"role": "user", "content": [{"type": "text", "text": "Is it on?"}]},
    }
)
def transcript(content):
    entries = filter(None, map(turns.entry_from, content.splitlines()))
    to_json(turns.messages_in(entries, turns.MAIN, turns.Scope(NOW - timedelta(days=30), NOW)))


@target(
    "Conversation info:\n```json\n{}\n```\n[Tue 2026-12-01 08:00 UTC] <think>a</think>"
    "[[reply_to 1]] Is it on? [message_id: 2]\nMEDIA: a\nNO_REPLY or not",
    text=True,
)
def chat_turn(text):
    assert len(wording.spoken(text)) <= wording.TEXT_LENGTH


class Reply(BaseModel):
    text: str
    scores: list[float] = []


@target(
    '<think>{"text": 1}</think>Here:\n```json\n{"text": "a ``` b", "scores": [0.5]}\n```',
    refusal=Failure,
    text=True,
)
def model_reply(text):
    reply, _ = extract(text, Reply)
    assert extract(reply.model_dump_json(), Reply)[0] == reply
