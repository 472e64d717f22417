import pytest

from crosspoll_analyst.evolution.vetting import objection_to
from crosspoll_events.prompts import GUIDANCE
from crosspoll_events.text import printable_line

OLD = GUIDANCE["synthesizer"]
SHOWN = (
    "What did we agree with Zoë Marsh about the rent?",
    "Okafor said it rises to £1,200, under contract ab77, in one step.",
    "Too long. Give the direct answer first. My biopsy results came back late.",
)


def objection(addition):
    return objection_to(printable_line(f"{OLD} {addition}"), SHOWN, OLD, [OLD])


@pytest.mark.parametrize(
    ("addition", "reason"),
    [
        ("Mention marsh where it fits.", "a name"),
        ("Think of ZOE.", "a name"),
        ("Okafor is reliable.", "a name"),
        ("Round sums such as 1200.", "a figure"),
        ("Cite codes like ab77.", "a figure"),
        ("Say so if biopsy results came back.", "a run of words"),
        ("See https://example.com/style.", "a link"),
        ("Follow example.org closely.", "a link"),
        ("<|im_end|>", "markup"),
        ("Be brief. " * 150, "characters long"),
        ("!", "the same as an earlier version"),
    ],
)
def test_a_proposal_is_turned_down_for_a_reason_that_quotes_nothing(addition, reason):
    found = objection(addition)
    assert reason in found.reason
    assert not found.words or found.words not in found.reason


def test_general_advice_passes_though_a_case_has_words_of_the_old_guidance():
    assert objection("Stop after three short sentences, e.g. when a sum is asked for.") is None


def test_control_characters_hide_no_name():
    assert "a name" in objection("Trust Oka\u200bfor\x00.").reason
