"""Live cards, their answers, and what becomes of them."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from crosspoll_cli.commands.browser import sign_in_link
from crosspoll_events.predictions import Action
from tests.browser.driving import press, propose
from tests.support.calendars import ORGANISER, calendar, just_ended, meeting, own_with
from tests.support.outside import Outside
from tests.support.stack import wait_for

TIMER = Action(type="execute", payload={"command": "set_timer", "args": {"minutes": 90}})
MARKUP = "<img src=x onerror=alert(1)><b>@everyone</b>"


def feedback_on(client, card_id):
    return wait_for(lambda: client.why(card_id).feedback)[0]


def test_a_card_arrives_live_explains_itself_and_leaves_when_answered_elsewhere(visitor, client):
    card_id = propose(client, "Water the plants?", url="https://example.com/plants")
    card = visitor.card("Water the plants?")

    expect(card).to_contain_text("% confident")
    expect(card).to_contain_text("Based on: a plugin")
    expect(card.get_by_role("link")).to_have_attribute("href", "https://example.com/plants")
    expect(visitor.page).to_have_title("(1) Today · crosspoll")

    press(card, "Why?")
    expect(visitor.sheet).to_contain_text("The safety rails")
    expect(visitor.sheet).to_contain_text("Sent to the web app")
    visitor.sheet.get_by_role("link", name="Trace its events").click()
    expect(visitor.row("This event").last).to_contain_text("Card approved")
    visitor.go_to("Today")
    expect(card).to_be_visible()

    client.answer(card_id, "accept")
    expect(card).to_be_hidden()
    expect(visitor.row("Water the plants?")).to_contain_text("Accepted")


def test_a_note_is_written_in_its_card_and_the_next_brief_links_to_its_case(visitor, client):
    client.change_settings({"email": ORGANISER})
    client.upload_source("work.ics", calendar(just_ended("Budget", "Ana Ruiz")))
    offer = visitor.card("A note on Budget?")
    offer.get_by_label("Your note").fill("Ana owes me the forecast.")
    press(offer, "Keep note")
    expect(visitor.row("A note on Budget?")).to_contain_text("Your note is kept")

    coming = meeting("Lunch", datetime.now(UTC) + timedelta(minutes=14), *own_with("Ana Ruiz"))
    client.upload_source("team.ics", calendar(coming))
    press(visitor.card("you noted: “Ana owes me the forecast.”"), "Yes, prepare")
    visitor.card("Brief: Lunch").get_by_role("link", name="Open the brief").click()
    expect(visitor.card("Brief: Lunch")).to_be_hidden()
    expect(visitor.page.get_by_role("main")).to_contain_text("Ana owes me the forecast.")
    assert "#/cases/" in visitor.page.url


def test_each_answer_reaches_the_log(visitor, client):
    ids = {name: propose(client, name, confidence=1) for name in ("Tea", "Walk", "Nap")}
    ids["Focus"] = propose(client, "Focus", action=TIMER)
    expect(visitor.card()).to_have_count(4)

    expect(visitor.card("Focus")).to_contain_text("Runs set_timer minutes=90")
    press(visitor.card("Focus"), "Yes, do it")
    expect(visitor.row("Focus").filter(has_text="Accepted")).to_contain_text("Done")

    press(visitor.card("Tea"), "Dismiss")
    press(visitor.sheet, "Bad timing")
    expect(visitor.row("Tea")).to_contain_text("Dismissed")

    press(visitor.card("Walk"), "Later")
    expect(visitor.row("Walk")).to_contain_text("Back at")

    press(visitor.card("Nap"), "Edit")
    visitor.sheet.get_by_role("textbox").fill("Nap after lunch")
    press(visitor.sheet, "Save")
    expect(visitor.row("Nap")).to_contain_text("Accepted")

    assert client.card(ids["Focus"]).result.outcome == "done"
    assert feedback_on(client, ids["Tea"]).rejection_reason == "bad_timing"
    assert client.card(ids["Walk"]).snoozed_until
    assert feedback_on(client, ids["Nap"]).modification == "Nap after lunch"


def test_never_again_mutes_a_topic_until_it_is_undone(visitor, client):
    propose(client, "Stretch?")
    press(visitor.card(), "Dismiss")
    press(visitor.sheet, "Never again")
    wait_for(client.mutes)

    visitor.go_to("Mutes")
    press(visitor.row("Stretch?"), "Unmute")
    expect(visitor.page.get_by_text("Nothing is muted")).to_be_visible()
    assert not client.mutes()


def test_a_card_is_seen_only_once_it_is_on_the_screen(visitor, client, stack):
    visitor.go_to("Mutes")
    card_id = propose(client, "Look at me")
    [receipt] = wait_for(lambda: stack.events("card_received", user=client.me().user))
    assert receipt["data"]["unattended"]

    visitor.page.clock.install()
    visitor.hide_tab()
    visitor.go_to("Today")
    expect(visitor.card()).to_be_visible()
    visitor.page.clock.run_for(5_000)
    assert not client.card(card_id).seen_at

    with visitor.page.expect_response("**/seen"):
        visitor.show_tab()
    wait_for(lambda: client.card(card_id).seen_at)


def test_a_card_that_was_seen_before_is_reported_as_seen_again(visitor, client):
    visitor.go_to("Mutes")
    card_id = propose(client, "Look again")
    wait_for(client.cards)
    client.seen(card_id)
    wait_for(lambda: client.card(card_id).seen_at)
    visitor.page.reload()

    with visitor.page.expect_response("**/seen"):
        visitor.go_to("Today")


def test_an_edit_says_so_if_the_card_was_answered_meanwhile(visitor, client):
    card_id = propose(client, "Nap")
    press(visitor.card(), "Edit")
    client.answer(card_id, "accept")
    expect(visitor.page).to_have_title("Today · crosspoll")

    press(visitor.sheet, "Save")
    expect(visitor.page.get_by_text("It had been answered already")).to_be_visible()


def test_an_expired_card_leaves_by_itself(new_visitor, client):
    visitor = new_visitor()
    visitor.page.clock.install()
    propose(client, "Catch the post")
    wait_for(client.cards)
    visitor.page.goto(sign_in_link(client))
    expect(visitor.card()).to_be_visible()

    visitor.page.clock.fast_forward("02:00:00")
    expect(visitor.card()).to_be_hidden()


def test_a_card_that_no_device_took_is_shown_as_having_reached_nobody(new_visitor, client):
    start = datetime.now(UTC) + timedelta(minutes=10)
    source = client.upload_source("work.ics", calendar(meeting("Stand-up", start)))
    wait_for(client.cards)
    client.remove_source(source.id)
    wait_for(lambda: client.cards()[0].status == "expired")

    visitor = new_visitor()
    visitor.page.goto(sign_in_link(client))
    expect(visitor.row("Stand-up")).to_contain_text("Reached nobody")


def test_a_failed_push_is_shown_though_an_unwatched_tab_took_the_card(visitor, client):
    visitor.go_to("Mutes")
    with Outside() as nothing:
        client.add_channel("webhook", {"url": nothing.url}, carries="all")
        start = datetime.now(UTC) + timedelta(minutes=10)
        source = client.upload_source("work.ics", calendar(meeting("Stand-up", start)))
        wait_for(lambda: [c for c in client.cards() if c.push_problem])
    client.remove_source(source.id)
    wait_for(lambda: client.cards()[0].status == "expired")
    expect(visitor.page).to_have_title("Mutes · crosspoll")

    visitor.go_to("Today")
    expect(visitor.row("Stand-up")).to_contain_text("answered 404")


def test_markup_mentions_and_line_breaks_stay_text(visitor, client):
    start = datetime.now(UTC) + timedelta(minutes=10)
    hostile = meeting(
        rf"{MARKUP}\nsecond line", start, f"LOCATION:{MARKUP}", "URL:javascript:alert(1)", uid="a"
    )
    client.upload_source(f"{MARKUP}.ics", calendar(hostile))
    main = visitor.page.get_by_role("main")

    expect(visitor.card(MARKUP)).to_contain_text("second line")
    expect(visitor.row(MARKUP).first).to_contain_text("second line")
    press(visitor.card(), "Why?")
    expect(visitor.sheet).to_contain_text(MARKUP)
    expect(visitor.page.locator("main img, dialog img, b, [href^=javascript]")).to_have_count(0)

    press(visitor.sheet, "Close")
    visitor.go_to("Sources")
    expect(main).to_contain_text("onerror=alert(1)")
    expect(main.locator("img, b")).to_have_count(0)


def test_what_was_held_back_says_why_and_can_be_wanted(visitor, client):
    card_id = propose(client, "A long shot", confidence=0.3)
    wait_for(lambda: client.cards(held_back=True))
    visitor.go_to("Held back")
    row = visitor.row("A long shot")

    expect(row).to_contain_text("is under 0.70")
    press(row, "I'd have wanted this")
    expect(row).to_contain_text("You wanted this")
    assert feedback_on(client, card_id).evidence == "wanted"


def test_a_card_can_be_dismissed_with_the_keyboard_alone(visitor, client):
    first = propose(client, "First", urgency="immediate")
    propose(client, "Second")
    keyboard = visitor.page.keyboard
    dismiss = visitor.card("First").get_by_role("button", name="Dismiss")
    expect(visitor.card()).to_have_count(2)
    expect(visitor.heading("Today")).to_be_focused()
    expect(visitor.page.locator("[aria-live]")).to_contain_text("New card: Second")

    for _ in ("Finish setting up", "Hide", "Got it", "Dismiss"):
        keyboard.press("Tab")
    keyboard.press("Enter")
    expect(visitor.sheet).to_be_visible()
    keyboard.press("Escape")
    expect(dismiss).to_be_focused()
    expect(dismiss).to_be_enabled()

    for key in ("Enter", "Tab", "Enter"):
        keyboard.press(key)
    expect(visitor.card("Second")).to_be_focused()
    assert feedback_on(client, first).rejection_reason == "already_done"
