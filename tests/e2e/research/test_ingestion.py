import json

import pytest

from crosspoll_client import ClientError
from tests.support.publishing import rss, story
from tests.support.stack import wait_for


def test_a_feed_is_followed_and_an_answer_cites_its_page(stack, me, new_person, internet):
    fact = "The Quillfeather footbridge reopens on 3 May."
    article = internet.publish("Quillfeather footbridge", f"{fact}\n{story(1, 70)}")
    feed = internet.site.put("/s3cr3t/feed", rss(article))
    question = "When does the Quillfeather footbridge reopen?"

    added = stack.json("learning", "interests", "add", feed, **me.env)
    [run] = me.client.run_learning("ingestion")
    wait_for(lambda: me.client.learned_documents().documents, 300)  # It may load the model.
    answer = stack.json("ask", question, **me.env)

    assert (added["kind"], added["title"]) == ("feed", "Harbour news")
    assert run.changes == ("Kept 1 page from 127.0.0.1.",)
    assert fact in answer["summary"]
    assert article.url in json.dumps(answer["sources"])
    assert "s3cr3t" not in json.dumps(stack.events(user=me.name))
    with pytest.raises(ClientError, match="private or local address"):
        new_person(operator=False).client.add_interest(feed)

    topics = [me.client.add_interest(text) for text in ("Node.js releases", "release of node.js")]
    stack.run("learning", "interests", "remove", "harbour news", **me.env)
    [left] = me.client.interests()
    assert (left.kind, left.id) == ("topic", topics[0].id)
    assert "research.outside" in left.problem
