"""Plugins and a person teach a real stack."""

import json
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from crosspoll_client import Client, ClientError, HookReport, Proposal
from tests.support.manual import samples
from tests.support.models import prompt_of
from tests.support.outside import Outside
from tests.support.stack import COMMAND, wait_for

PROSE = "Sales are up. Costs are flat."
BULLETS = "- Sales are up.\n- Costs are flat."
LONG_AGO = datetime(2024, 3, 4, 9, tzinfo=UTC)


def line(event, minute, plugin="mail", **more):
    time = (LONG_AGO + timedelta(minutes=minute)).isoformat()
    return {"event": event, "plugin": plugin, "command": "draft", "time": time} | more


def edits(original, edited, **more):
    lines = (line("correction", n, original=original, edited=edited, **more) for n in range(3))
    return [HookReport(**each) for each in lines]


def test_lines_on_standard_input_become_a_taste_and_a_workflow_once(stack, me):
    lines = [line("correction", n, original=PROSE, edited=BULLETS) for n in range(3)]
    for hour in (3, 1, 2):
        lines += [
            line("post_command", 60 * hour + n, plugin, outcome="success")
            for n, plugin in ((4, "crm"), (0, "news"))
        ]
    text = "\n".join([*map(json.dumps, lines), *samples("preferences.md", "json")])
    observe = [COMMAND, "intel", "observe"]
    said = subprocess.check_output(observe, input=text, text=True, env=stack.env | me.env)

    assert said == "Observed 11.\n"
    assert me.client.observe(*(HookReport(**each) for each in lines)).new == 0
    found = stack.json("intel", "patterns", **me.env)
    assert [(p["type"], p["confidence"]) for p in found if p["status"] == "active"] == [
        ("taste", 1),
        ("workflow", 1),
    ]
    assert stack.run("intel", "apply", "Mail", "draft", **me.env).stdout.splitlines() == [
        '[Intel] Applying learned preference: "Prefers bullet points"',
        "Use bullet points, one for each item.",
    ]
    assert "news draft → crm draft" in wait_for(me.client.cards)[0].prediction

    me.client.reset_intel()
    assert me.client.patterns() == []
    assert me.client.observe(HookReport(**lines[0])).new == 1


def test_the_plugin_in_the_manual_learns_and_earns_trust(stack, me):
    token, prompts = me.client.issue_token(name="mail", scope="plugin").token, []
    plugin = {
        "url": stack.url,
        "token": token,
        "write": lambda _, instructions: prompts.append(instructions) or PROSE,
        "let_them_edit": lambda _: BULLETS,
        "ask_them": lambda _: True,
    }
    for _ in range(5):
        exec(samples("preferences.md")[0], plugin)

    assert [len(each) for each in prompts] == [0, 0, 0, 1, 1]
    assert stack.json("intel", "decide", "mail", "send", **me.env)["level"] == "suggest"
    assert len(me.client.decisions()) == 11
    assert me.client.grant("mail", "send", "silent").level == "notify"


@pytest.mark.parametrize(("holder", "plugin"), [("mail", "crm"), ("crosspoll", "crosspoll")])
def test_a_plugins_token_speaks_for_no_one_else(stack, me, holder, plugin):
    with stack.client(me.client.issue_token(name=holder, scope="plugin").token) as theirs:
        for attempt in (
            lambda: theirs.observe(*edits(PROSE, BULLETS, plugin=plugin)),
            lambda: theirs.guidance(plugin, "draft"),
            lambda: theirs.decide(plugin, "send"),
        ):
            with pytest.raises(ClientError) as refusal:
                attempt()
            assert refusal.value.status == 403


def test_a_command_runs_without_guidance_while_crosspoll_is_down():
    with Outside() as stopped:
        url = stopped.url
    with Client(url, "token") as client, client.running("mail", "draft") as guidance:
        assert guidance.instructions == ()


def test_edited_cards_restyle_the_next_and_why_says_so(me):
    for key in "abc":
        card = me.client.propose(Proposal(key=key, text=f"{PROSE} Note {key}."))
        wait_for(lambda card=card: card in [each.id for each in me.client.cards()])
        me.client.answer(card, "edit", text=f"{BULLETS}\n- Note {key}.")
    wait_for(lambda: any(each.in_force for each in me.client.patterns()))
    card = me.client.propose(Proposal(key="d", text=PROSE))

    assert wait_for(lambda: me.client.cards()[3:] and me.client.card(card)).prediction == BULLETS
    assert "Prefers bullet points" in me.client.why(card).card.reasoning


def test_a_model_distils_the_rest_within_its_own_budget_and_sees_nothing_local(me, outside):
    models = outside.models
    models.requests.clear()
    models.says = json.dumps({"tastes": [{"instruction": "Be polite.", "corrections": [1, 2, 3]}]})
    me.client.change_settings({"prediction.model": "claude-haiku", "safety.daily_budget_usd": 0})
    me.client.observe(*edits("Pay the secret.", "Please pay the secret.", local_only=True))
    assert "local-only" in wait_for(lambda: me.client.intel_status().problem)

    me.client.observe(*edits("Send it.", "Please send it."))
    assert wait_for(lambda: me.client.guidance("mail", "draft").instructions) == ("Be polite.",)
    assert ["secret" in prompt_of(call) for call in models.calls] == [False]
    assert wait_for(lambda: me.client.intel_status().spend.spent_usd) > 0
    assert me.client.model().today.spent_usd == 0

    me.client.change_settings({"safety.learning_budget_usd": 0})
    me.client.observe(*edits("Call me.", "Please call me."))
    wait_for(lambda: "budget for learning" in me.client.intel_status().problem)
    assert len(models.calls) == 1
