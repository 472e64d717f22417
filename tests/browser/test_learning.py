"""The page of unattended learning."""

from playwright.sync_api import expect

from tests.browser.driving import press


def test_a_person_runs_a_task_and_sees_it_end(visitor):
    visitor.go_to("Learning")
    tidying = visitor.row("Tidy the store")
    expect(tidying).to_contain_text("Every day · needs something in the store")

    press(tidying, "Run")
    expect(tidying).to_contain_text("No change")
    expect(visitor.page.get_by_text("spent $0.00 of $0.25")).to_be_visible()
