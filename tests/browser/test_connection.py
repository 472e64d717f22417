"""The page, while its host comes and goes."""

from playwright.sync_api import expect

from crosspoll_cli.commands.browser import sign_in_link
from tests.browser.driving import propose
from tests.support.stack import wait_for


def test_it_says_when_it_is_offline_and_catches_up_afterwards(visitor, client):
    visitor.expect_failed_requests("net::ERR_")
    offline = visitor.page.get_by_text("Offline.")
    answered = propose(client, "Answered meanwhile")
    expect(visitor.card()).to_be_visible()

    visitor.page.context.set_offline(True)
    expect(offline).to_be_visible()
    client.answer(answered, "accept")
    propose(client, "Sent meanwhile")
    wait_for(lambda: len(client.cards()) == 2)
    visitor.page.context.set_offline(False)

    expect(offline).to_be_hidden()
    expect(visitor.card()).to_contain_text(["Sent meanwhile"])
    expect(visitor.card()).to_have_count(1)


def test_a_hidden_tab_gives_its_connection_to_the_one_in_view(visitor, client, stack):
    propose(client, "Connected")
    expect(visitor.card()).to_be_visible()
    visitor.hide_tab()

    with visitor.page.expect_event("requestfailed", lambda request: "/deliveries" in request.url):
        visitor.page.context.new_page().goto(stack.url)
    propose(client, "Sent while hidden")
    visitor.show_tab()
    expect(visitor.card("Sent while hidden")).to_be_visible()


def test_the_installed_app_opens_without_its_host_and_finds_it_again(new_visitor, client, stack):
    visitor = new_visitor(service_workers="allow")
    visitor.expect_failed_requests("net::ERR_", "503")
    page, offline = visitor.page, visitor.page.get_by_text("Offline.")
    page.goto(sign_in_link(client))
    visitor.go_to("Today")
    page.evaluate("navigator.serviceWorker.ready")
    kept = page.evaluate(
        "async () => (await (await caches.open('crosspoll-shell')).keys()).map(({url}) => url)"
    )
    assert all(url.startswith(f"{stack.url}/app/") and "#" not in url for url in kept)
    manifest = page.context.new_cdp_session(page).send("Page.getAppManifest")
    assert manifest["data"]
    assert not manifest["errors"]

    second = page.context.new_page()
    stack.stop()
    try:
        expect(offline).to_be_visible()
        second.goto(f"{stack.url}/app/#/today")
        expect(second.get_by_text("Offline.")).to_be_visible()
    finally:
        stack.start()

    propose(client, "Back again")
    expect(visitor.card("Back again")).to_be_visible()
    expect(offline).to_be_hidden()
    expect(second.get_by_role("article")).to_contain_text("Back again")
