from playwright.sync_api import expect

from tests.browser.driving import press


def test_someone_who_is_refused_can_come_in_with_another_identity(new_visitor, stack, provider):
    visitor = new_visitor()
    visitor.expect_failed_requests("401", "403", "502")
    page = visitor.page
    provider.know("colleague", preferred_username="Ana", groups=["staff"])

    def log_in(who):
        press(page, "Continue with Team ID")
        page.get_by_label("Who").fill(who)
        press(page, "Log in")

    page.goto(stack.url)
    press(page, "Continue with Team ID")
    expect(page.get_by_text("Team ID cannot be reached")).to_be_visible()

    with provider.serving(stack.url):
        log_in("stranger")
        expect(page.get_by_text("has not been let in")).to_be_visible()
        log_in("colleague")
        expect(page.get_by_role("navigation")).to_be_visible()

    page.goto(f"{stack.url}/app/#/account")
    expect(page.get_by_text("Signed in as ana.")).to_be_visible()
    expect(visitor.row("Team ID")).to_contain_text("You can sign in with it.")
    visitor.faults = [f for f in visitor.faults if f"A request for {provider.url}/" not in str(f)]
