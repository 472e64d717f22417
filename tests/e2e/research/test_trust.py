"""A site that others keep refuting sinks, and a later answer changes because of it."""

from tests.support.stack import wait_for

TOWERS = {"Alder": 41, "Birch": 52, "Cedar": 63}
LATER = "How tall is the Damson lighthouse?"


def publish(internet, site, title, text):
    internet.publish(title, text, url=f"https://{site}.example/{len(internet.articles)}")


def test_a_refuted_site_sinks_and_is_passed_over_until_it_is_reset(me, internet):
    me.client.change_settings({"research.outside": "tavily,jina"})

    def later():
        return me.client.ask(LATER, mode="solo").answer

    publish(internet, "wrong", "Damson lighthouse", "The Damson lighthouse is 99 metres tall.")
    publish(internet, "other", "Coast", "The Damson lighthouse has a height of 30 metres.")
    assert later().sources[0].publisher == "wrong.example"

    for name, metres in TOWERS.items():
        internet.reset()
        publish(internet, "wrong", name, f"The {name} tower is {metres + 100} metres tall.")
        publish(internet, "first", name, f"The {name} tower is {metres} metres tall.")
        publish(internet, "second", name, f"The {name} tower stands {metres} metres tall.")
        me.client.ask(f"How tall is the {name} tower?", mode="solo")

    def categories():
        return {each.site: each.category for each in me.client.site_records()}

    wait_for(lambda: categories().get("wrong.example") == "untrusted")
    assert categories()["first.example"] == "trusted"
    answer = later()
    assert [source.publisher for source in answer.sources] == ["other.example"]
    assert any("wrong.example was passed over" in each for each in answer.uncertainty_factors)

    me.client.reset_trust("www.wrong.example")
    assert later().sources[0].publisher == "wrong.example"
