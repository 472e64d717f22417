"""The page of tastes, workflows and trust."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from crosspoll_client import HookReport
from tests.browser.driving import press
from tests.support.stack import wait_for


def test_a_person_reviews_a_taste_sets_trust_and_forgets_it_all(visitor, client):
    def hooks(event, times, **more):
        moments = (datetime.now(UTC) - timedelta(hours=back) for back in range(times))
        return [
            HookReport(event=event, plugin="mail", command="a", time=t, **more) for t in moments
        ]

    client.observe(
        *hooks("correction", 3, original="Done 🎉", edited="Done", company="<b>Acme</b>"),
        *hooks("decision_point", 5, kind="send", outcome="accepted"),
    )
    visitor.go_to("Preferences")

    press(visitor.row("Prefers no emoji, for <b>Acme</b>"), "Approve")
    expect(visitor.row("Prefers no emoji")).to_contain_text("Approved")
    expect(visitor.page.get_by_label("mail: send")).to_have_value("suggest")
    visitor.page.get_by_label("mail: send").select_option("Act silently")
    expect(visitor.row("mail: send").first).to_contain_text("your cap is notify")
    visitor.page.get_by_label("At most").select_option("Act silently")
    wait_for(lambda: client.decide("mail", "send").level == "silent")

    press(visitor.page, "Forget all this…")
    press(visitor.sheet, "Forget")
    expect(visitor.page.get_by_text("No tastes yet")).to_be_visible()
