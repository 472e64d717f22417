"""The web app as a person meets it: by roles and names."""

from playwright.sync_api import expect

from crosspoll_client import Proposal

PATIENCE_MS = 30_000


class Visitor:
    def __init__(self, context, origin):
        self.origin, self.faults, self._expected = origin, [], []
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", self._note_message)
        context.on("weberror", lambda failure: self.faults.append(failure.error))
        context.on("request", self._note_request)
        self.page = context.new_page()

    def expect_failed_requests(self, *hints):
        """Chromium logs each refused or failed request as an error, handled or not."""
        self._expected += hints

    def go_to(self, title):
        self.page.get_by_role("navigation").get_by_role("link", name=title).click()
        expect(self.heading(title)).to_be_visible()

    def hide_tab(self):
        """Headless tabs are all visible, so the page is only told otherwise."""
        self.page.evaluate(
            "Object.defineProperty(document, 'hidden', {value: true, configurable: true})"
        )

    def show_tab(self):
        self.page.evaluate(
            "delete document.hidden; document.dispatchEvent(new Event('visibilitychange'))"
        )

    def heading(self, title):
        return self.page.get_by_role("heading", name=title, exact=True)

    def card(self, text=""):
        return self.page.get_by_role("article").filter(has_text=text)

    def row(self, text):
        return self.page.get_by_role("listitem").filter(has_text=text)

    @property
    def sheet(self):
        return self.page.get_by_role("dialog")

    def _note_message(self, message):
        if message.type == "error" and not any(hint in message.text for hint in self._expected):
            self.faults.append(f"{message.text} at {message.location['url']}")

    def _note_request(self, request):
        if not request.url.removeprefix("blob:").startswith((f"{self.origin}/", "data:")):
            self.faults.append(f"A request for {request.url}")


def press(within, name):
    """A row's button is named for its row too, as in "Remove: Work"."""
    exact = within.get_by_role("button", name=name, exact=True)
    exact.or_(within.get_by_role("button", name=f"{name}:")).click()


def propose(client, text, **details):
    return client.propose(Proposal(key=text, text=text, **details))
