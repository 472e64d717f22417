"""The pages on which a person sees and corrects what crosspoll holds."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from crosspoll_cli.commands.browser import sign_in_link
from crosspoll_client import ClientError
from crosspoll_client.learned import PlaceNaming
from crosspoll_client.observations import History
from tests.browser.driving import press, propose
from tests.support.calendars import calendar, meeting
from tests.support.stack import wait_for

UNDER_MORE = (
    *("Accuracy", "Preferences", "Sources", "Devices", "Mutes"),
    *("Actions", "Spend", "Settings", "Account"),
)


def test_every_page_fits_a_small_phone(new_visitor, client):
    propose(client, "w" * 150)
    wait_for(client.cards)
    visitor = new_visitor(viewport={"width": 320, "height": 640})
    page, main = visitor.page, visitor.page.get_by_role("main")
    page.goto(sign_in_link(client))

    for title in ("Held back", "Today", "Routines", *UNDER_MORE):
        if title in UNDER_MORE:
            visitor.go_to("More")
            main.get_by_role("link", name=title).click()
            expect(visitor.heading(title)).to_be_focused()
        else:
            visitor.go_to(title)
        expect(main).not_to_contain_text("could not be loaded")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, title


def test_answers_are_drawn_as_a_trend_and_a_reliability_diagram(visitor, client):
    for text, answer in {"<b>Wanted</b>": "accept", "Not wanted": "dismiss"}.items():
        card_id = propose(client, text)
        wait_for(lambda card_id=card_id: card_id in {card.id for card in client.cards()})
        client.answer(card_id, answer)
    wait_for(lambda: client.accuracy().overall.unwanted)
    visitor.go_to("Accuracy")

    for chart in ("Acceptance trend. Week of", "Reliability diagram. Claimed 90%, accepted 50%"):
        expect(visitor.page.get_by_role("img", name=chart)).to_be_visible()
    expect(visitor.row("<b>Wanted</b>")).to_contain_text("1 wanted")


def test_a_file_is_added_kept_local_and_removed(visitor, client):
    visitor.expect_failed_requests("422")
    page = visitor.page
    visitor.go_to("Sources")

    def add(content):
        file = {"name": "work.ics", "mimeType": "text/calendar", "buffer": content}
        page.get_by_label("Or a file").set_input_files(file)
        press(page, "Add")

    add(b"<!doctype html><html><body>Sign in</body></html>")
    expect(page.get_by_role("alert")).not_to_be_empty()
    add(calendar(meeting("Budget", datetime.now(UTC) + timedelta(hours=3))))
    row = visitor.row("1 event")
    expect(row).to_contain_text("Working")

    row.get_by_role("switch").check()
    wait_for(lambda: client.sources()[0].local_only)
    press(row, "Remove")
    press(visitor.sheet, "Remove")
    expect(row).to_be_hidden()
    assert not client.sources()


def test_a_routine_is_paused_resumed_and_forgotten(visitor, client):
    usual = datetime.now(UTC) - timedelta(hours=6)
    walks = [{"action": "walk the dog", "time": usual - timedelta(days=back)} for back in range(30)]
    client.import_history(History(activities=walks))
    wait_for(lambda: client.routines().routines)
    visitor.go_to("Routines")
    row = visitor.row("walk the dog")

    press(row, "Pause")
    expect(row.get_by_role("button", name="Resume")).to_be_focused()
    assert client.routines().routines[0].paused
    press(row, "Resume")
    expect(row).to_contain_text("% likely")

    press(row, "Forget")
    press(visitor.sheet, "Forget")
    expect(visitor.page.get_by_text("No routines yet")).to_be_visible()


def test_a_place_is_renamed_and_forgotten(visitor, client):
    client.name_place(PlaceNaming(label="office", lat=52.52, lng=13.41))
    visitor.go_to("Routines")

    press(visitor.row("office"), "Rename")
    visitor.sheet.get_by_role("textbox").fill("studio")
    press(visitor.sheet, "Save")
    press(visitor.row("studio"), "Forget")
    press(visitor.sheet, "Forget")

    expect(visitor.page.get_by_text("No places yet")).to_be_visible()
    assert not client.places()


def test_phones_and_devices_are_added_tested_and_revoked(visitor, client):
    page, sheet = visitor.page, visitor.sheet
    visitor.go_to("Devices")

    press(page, "Pair a phone")
    press(sheet, "Done")
    expect(page.get_by_role("button", name="Pair the phone again")).to_be_visible()
    press(visitor.row("ntfy"), "Test")
    press(sheet, "It works")
    expect(sheet).to_contain_text("You answered it")
    press(sheet, "Done")

    press(page, "Add a device")
    sheet.get_by_label("Name").fill("desk")
    press(sheet, "Add")
    assert json.loads(sheet.locator("code").inner_text())["name"] == "desk"
    press(sheet, "Done")

    for name, verb in (("desk", "Revoke"), ("ntfy", "Remove")):
        press(visitor.row(name), verb)
        press(sheet, verb)
        expect(visitor.row(name)).to_be_hidden()
    assert (client.devices(), client.channels()) == ([], [])


def test_a_setting_is_saved_refused_or_reset(visitor, client):
    visitor.expect_failed_requests("422")
    visitor.go_to("Settings")
    box = visitor.page.get_by_label("Most cards in an hour")

    for typed, shown in (("4", "4"), ("-1", "4"), ("", "10")):
        box.fill(typed)
        with visitor.page.expect_response("**/settings"):
            box.press("Enter")
        expect(box).to_have_value(shown)
        assert client.settings().values["safety.max_per_hour"] == int(shown)

    visitor.page.get_by_text("All settings").click()
    visitor.page.get_by_label("Meetings clash").uncheck()
    wait_for(lambda: not client.settings().values["rules.meetings_clash"])

    visitor.go_to("Actions")
    visitor.page.get_by_label("Set timer").check()
    wait_for(lambda: [c.command for c in client.commands() if c.approved] == ["set_timer"])


def test_a_person_exports_everything_and_then_erases_it(visitor, client):
    visitor.expect_failed_requests("401")
    page, name = visitor.page, client.me().user
    propose(client, "Remember me")
    expect(visitor.card()).to_be_visible()
    visitor.go_to("Account")

    with page.expect_download() as download:
        press(page, "Export")
    assert "Remember me" in download.value.path().read_text()

    press(page, "Erase…")
    visitor.sheet.get_by_role("textbox").fill(name)
    press(visitor.sheet, "Erase for good")
    expect(visitor.heading("Sign in to crosspoll")).to_be_visible()
    with pytest.raises(ClientError, match="unknown"):
        client.me()
