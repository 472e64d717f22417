"""A version of a prompt, from the person's edit to the next answer and back."""

import pytest

from crosspoll_client import ClientError
from tests.support.models import prompt_of
from tests.support.scenarios import LOCAL
from tests.support.trials import BETTER, coached, fact, question

NAME = "synthesizer"


def visitor(person):
    person.client.change_settings({"research.model": LOCAL})
    person.client.add_document("hours.md", fact("zoo").encode())
    return person.client


def asks(client, models):
    """The version that the step names, and whether the better guidance was sent."""
    case = client.ask(question("zoo"))
    [step] = [each for each in case.steps if each.step == NAME]
    return step.result["promptVersion"], BETTER in prompt_of(models.calls[-1])


def test_a_promoted_version_is_sent_for_its_person_alone_until_it_is_rolled_back(
    stack, me, new_person, models
):
    models.says = coached()
    mine, theirs = visitor(me), visitor(new_person())
    assert mine.edit_prompt(NAME, BETTER).status == "draft"
    assert asks(mine, models) == ("synthesizer-1", False)

    mine.try_prompt(NAME, 2)
    [run] = mine.run_learning("prompts")
    assert "has had 1 of the 11 to 30 tests" in run.note
    listed = stack.json("learning", "prompts", "list", NAME, **me.env)[0]
    record = {"promptName": NAME, "status": "testing", "testCount": 1, "winCount": 1, "winRate": 1}
    assert record.items() <= listed.items()

    mine.promote_prompt(NAME, 2)
    assert asks(mine, models) == ("synthesizer-2", True)
    assert "Use nothing that you know from elsewhere" in prompt_of(models.calls[-1])
    assert asks(theirs, models) == ("synthesizer-1", False)
    assert [each.version for each in theirs.prompt_versions(NAME)] == [1]
    [insight] = [each for each in mine.learning_insights().in_force if each.kind == "prompt"]

    stack.run(*insight.undo.split()[1:], **me.env)
    assert asks(mine, models) == ("synthesizer-1", False)
    assert [each.status for each in mine.prompt_versions(NAME)] == ["rolled_back", "active"]


def test_a_comparison_shows_the_words_that_changed(me):
    old = me.client.prompt_version("planner", 1).guidance
    me.client.edit_prompt("planner", old.replace("brief.", "kind."))
    passages = me.client.compare_prompts("planner", 2).passages
    assert [(each.change, each.text) for each in passages[1:]] == [
        ("removed", "brief."),
        ("added", "kind."),
    ]


def test_what_cannot_be_done_is_refused(me):
    client = me.client
    for status, act, *arguments in (
        (409, client.roll_back_prompt, NAME),
        (409, client.try_prompt, NAME, 1),
        (404, client.promote_prompt, NAME, 10**30),
        (422, client.edit_prompt, "verifier", BETTER),
        (422, client.edit_prompt, NAME, "\x00 "),
        (422, client.edit_prompt, NAME, "x" * 1_501),
    ):
        with pytest.raises(ClientError) as caught:
            act(*arguments)
        assert caught.value.status == status
