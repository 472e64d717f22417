"""Hooks as the gateway logs them, and the preferences service that has heard them."""

from datetime import timedelta
from uuid import uuid4

from crosspoll_common.testing import given
from crosspoll_events.preferences import Hook, HooksReported
from crosspoll_gateway.intel import guidance
from crosspoll_preferences.rules import RULES
from tests.support.predictions import NOON

LAST_WEEK = NOON - timedelta(days=7)
PROSE = "Sales are up. Costs are flat. Hiring is slow."
BULLETS = "- Sales are up.\n- Costs are flat.\n- Hiring is slow."
TABLE = "| Sales | are up |\n| Costs | are flat |\n| Hiring | is slow |"


def hook(event, minute, plugin="mail", command="draft", **more):
    time = LAST_WEEK + timedelta(minutes=minute)
    return Hook(id=str(uuid4()), event=event, plugin=plugin, command=command, time=time, **more)


def corrections(original, edited, times=3, *, hour=0, **more):
    texts = {"original": original, "edited": edited}
    return [hook("correction", 60 * hour + n, **texts, **more) for n in range(times)]


def runs(names, times=3, *, hour=0, gap=1, **more):
    """Each letter is a plugin, and a capital is one that fails. The rounds are an hour apart."""
    return [
        hook(
            "post_command",
            60 * (hour + turn) + gap * place,
            name.lower(),
            "run",
            outcome="failure" if name.isupper() else "success",
            **more,
        )
        for turn in range(times)
        for place, name in enumerate(names)
    ]


def reported(*lists):
    return HooksReported(hooks=tuple(each for hooks in lists for each in hooks))


def learner(*lists, before=()):
    return given(RULES, *before, reported(*lists), now=NOON)


def standing(scenario):
    return {p.description: (p.status, p.confidence) for p in scenario.state.preferences.values()}


def in_force(scenario):
    return sorted(p.description for p in scenario.state.preferences.values() if p.in_force)


def named(scenario, description):
    return next(p for p in scenario.state.preferences.values() if p.description == description)


def guided(scenario, plugin="mail", command="draft", about=""):
    return guidance(list(scenario.state.preferences.values()), plugin, command, about)
