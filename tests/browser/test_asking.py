"""The Ask page, and the page of a case."""

from playwright.sync_api import expect

from crosspoll_cli.commands.browser import sign_in_link
from tests.browser.driving import press
from tests.support.cases import answer_with_every_part

LEASE = "The Harbour Street lease ends on 31 May 2027."
QUESTION = "When does the <b>Harbour Street</b> lease end?"


def test_a_question_is_answered_rated_edited_followed_up_found_and_deleted(new_visitor, client):
    client.add_document("lease.md", LEASE.encode())
    visitor = new_visitor(viewport={"width": 320, "height": 640})
    page = visitor.page
    page.goto(sign_in_link(client))
    visitor.go_to("Ask")

    page.get_by_label("Your question").fill(QUESTION)
    page.get_by_text("Options").click()
    page.get_by_label("Private").check()
    page.get_by_label("Your question").press("Enter")
    press(page, "Source 1")
    expect(page.get_by_role("region", name="Sources").get_by_role("listitem")).to_be_focused()
    expect(visitor.heading(QUESTION)).to_be_visible()
    page.get_by_text("How it was answered").click()
    expect(visitor.row("Found 1 passage")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320

    press(page, "4 of 5")
    page.get_by_label("Comment").fill("Quick")
    press(page, "Save comment")
    press(page, "Edit the answer…")
    visitor.sheet.get_by_role("textbox").fill("Next spring.")
    press(visitor.sheet, "Save")
    expect(page.get_by_role("region", name="Your version")).to_contain_text("Next spring.")
    first = client.case(client.cases()[0].id)
    assert (first.rating, first.comment, first.inquiry.private) == (4, "Quick", True)

    longer = f"And the rent?{' And then?' * 30}"
    page.get_by_label("Your next question").fill(longer)
    press(page, "Follow up")
    expect(page.get_by_role("link", name=QUESTION)).to_be_in_viewport()

    visitor.go_to("Ask")
    page.get_by_label("Search your cases").fill("spring")
    expect(visitor.row("And the rent?")).to_be_hidden()
    page.get_by_role("link", name=QUESTION).click()
    press(page, "Delete…")
    press(visitor.sheet, "Delete")
    expect(visitor.row("And the rent?")).to_be_visible()
    assert [case.question for case in client.cases()] == [longer]

    visitor.expect_failed_requests("404")
    page.goto(f"{visitor.origin}/app/#/cases/{first.id}")
    expect(page.get_by_text("There is no such case")).to_be_visible()


def test_a_sources_text_stays_text_and_only_a_web_address_is_a_link(visitor):
    hostile = "<img src=x onerror=alert(1)> [9]"
    draw = """async (answer) => {
        const { citedAnswer } = await import("./parts/answer.js");
        const { fill } = await import("./lib/dom.js");
        fill(document.querySelector("main"), citedAnswer(answer));
    }"""
    answer, main = answer_with_every_part(hostile), visitor.page.get_by_role("main")

    visitor.page.evaluate(draw, answer.model_dump(mode="json"))

    assert main.text_content().count(hostile) == 20  # Every part is shown.
    links = main.get_by_role("link").evaluate_all("links => links.map(({ href }) => href)")
    assert set(links) == {"https://example.com/a"}
    expect(main.get_by_role("button")).to_have_text(["1", "2"])

    visitor.page.evaluate(draw, answer.model_dump(mode="json") | {"summary": "May. [1]"})
    text = main.locator(".answer-text > p")
    height = text.bounding_box()["height"]
    text.evaluate("text => text.style.width = '3.5rem'")
    assert text.bounding_box()["height"] == height  # The marker stays on its word's line.

    dated = answer.model_dump(mode="json")
    dated["sources"][0]["publishedAt"] = "2026-03-09T00:00:00Z"
    visitor.page.evaluate(
        "import('./lib/person.js').then(({ person }) => { person.timezone = 'America/New_York' })"
    )
    visitor.page.evaluate(draw, dated)
    expect(main).to_contain_text("Mar 9, 2026")  # A date with no time does not slip back a day.

    for layout, role, cells in (
        ("- One [1]\n- Two [2]", "listitem", ["One1", "Two2"]),
        ("| Finding | Source |\n|---|---|\n| a \\| b | [2] |", "cell", ["a | b", "2"]),
    ):
        visitor.page.evaluate(draw, answer.model_dump(mode="json") | {"summary": layout})
        expect(main.locator(".answer-text").get_by_role(role)).to_have_text(cells)
