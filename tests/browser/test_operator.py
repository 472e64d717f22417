"""The page on which an operator sees the whole server."""

from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from crosspoll_cli.commands.browser import sign_in_link
from crosspoll_events.subjects import event_subject
from tests.browser.driving import press, propose
from tests.e2e.test_operating import publish
from tests.support.stack import wait_for

SECRET = "Call the clinic"


def test_an_operator_traces_and_skips_a_parked_event_and_reads_nobodys_text(stack, client, visitor):
    with stack.client(client.add_user("stuck").token) as theirs:
        with ThreadPoolExecutor() as aside:  # Playwright has this thread's event loop.
            subject = event_subject("stuck", "prediction_proposed")
            sequence = aside.submit(publish, stack, subject, SECRET.encode()).result()
        card_id = propose(theirs, SECRET)
        wait_for(client.parked)
        page, main = visitor.page, visitor.page.get_by_role("main")

        visitor.go_to("Operator")
        expect(visitor.row("Users parked: 1.")).to_contain_text("predictor In trouble")
        page.get_by_role("link", name=f"Prediction proposed, event {sequence}").click()
        expect(visitor.row("Event parked")).to_contain_text("unreadable: it is not an event")

        visitor.go_to("Operator")
        press(visitor.row("For stuck"), "Skip")
        press(visitor.sheet, "Skip for good")
        expect(main).to_contain_text("Nothing is parked")
        wait_for(theirs.cards)

        page.set_viewport_size({"width": 320, "height": 640})
        visitor.expect_failed_requests("404")
        page.goto(f"{stack.url}/app/#/chains/{2**40}")
        expect(main).to_contain_text("No such event")
        page.get_by_label("Event, card or correlation").fill(card_id)
        page.keyboard.press("Enter")
        expect(main).to_contain_text("Card approved")
        assert SECRET not in client.chain(card_id).model_dump_json() + page.content()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_someone_who_is_no_operator_is_not_offered_the_page(stack, client, new_visitor):
    visitor = new_visitor()
    with stack.client(client.add_user("member").token) as theirs:
        visitor.page.goto(sign_in_link(theirs))
    page = visitor.page
    page.set_viewport_size({"width": 320, "height": 640})
    visitor.go_to("More")
    expect(page.get_by_role("main").get_by_role("link", name="Spend")).to_be_visible()
    expect(page.get_by_role("link", name="Operator", include_hidden=True)).to_have_count(0)
