"""From the link that the command prints to a test card that is answered."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from crosspoll_cli.commands.browser import sign_in_link
from tests.browser.driving import press
from tests.support.calendars import calendar, meeting
from tests.support.feeds import Feed
from tests.support.ntfy import Phone


def test_a_first_run_ends_with_a_test_card_answered_on_the_phone(new_visitor, client):
    visitor = new_visitor(timezone_id="Asia/Tokyo")
    page = visitor.page
    page.goto(sign_in_link(client))

    expect(page.get_by_text("Your time zone is Asia/Tokyo")).to_be_visible()
    assert "code" not in page.url
    page.get_by_label("Your email address").fill("ada@example.com")
    press(page, "Continue")

    with Feed(calendar(meeting("Budget", datetime.now(UTC) + timedelta(hours=3)))) as feed:
        page.get_by_label("Calendar link").fill(feed.url)
        press(page, "Add")
        press(page, "Show the QR code")
    expect(page.get_by_role("img", name="QR code")).to_be_visible()
    phone = Phone(page.locator(".copyable code").inner_text())
    press(page, "Continue")

    expect(page.get_by_text("A sleeping host sends nothing")).to_be_visible()
    expect(page.get_by_text("crosspoll service install")).to_be_visible()
    press(page, "Continue")

    press(page, "Send a test card")
    expect(visitor.card("A test card")).to_be_visible()
    phone.press(phone.wait_for_notification("test card"), "It works")
    expect(page.get_by_text("You answered it")).to_be_visible()
    press(page, "Go to Today")

    expect(visitor.row("Budget").first).to_be_visible()
    expect(page.get_by_text("Finish setting up")).to_be_hidden()
    settings = client.settings().values
    assert (settings["timezone"], settings["email"]) == ("Asia/Tokyo", ["ada@example.com"])


def test_steps_can_be_skipped_and_resumed(visitor):
    page = visitor.page
    page.get_by_role("link", name="Finish setting up").click()
    for step in ("About you", "Add your calendar"):
        expect(visitor.heading(step)).to_be_visible()
        press(page, "Skip")
    expect(visitor.heading("Pair your phone")).to_be_focused()

    page.goto(visitor.origin)
    page.get_by_role("link", name="Finish setting up").click()
    expect(visitor.heading("Pair your phone")).to_be_visible()

    press(page, "Test")
    press(page, "Send a test card")
    press(visitor.card(), "It works")
    expect(page.get_by_role("button", name="Go to Today")).to_be_focused()


def test_a_used_link_is_refused_and_a_pasted_one_signs_in(new_visitor, client):
    link = sign_in_link(client)
    client.call(
        "POST", "/session", json={"token": link.partition("=")[2]}, headers={"X-Crosspoll": "1"}
    )
    visitor = new_visitor()
    visitor.expect_failed_requests("401")
    page = visitor.page

    page.goto(link)
    expect(page.get_by_text("used, expired or unknown")).to_be_visible()
    page.get_by_label("paste a link or a token").fill(sign_in_link(client))
    press(page, "Sign in")

    visitor.go_to("Account")
    assert page.evaluate("document.cookie") == ""
    press(page, "Sign out")
    expect(visitor.heading("Sign in to crosspoll")).to_be_visible()
