import pytest

from crosspoll_events.guesses import Guesses, validated
from crosspoll_events.twin import InferenceRequested, Subject

REQUEST = InferenceRequested(
    frame_id="",
    changes=(),
    chain=(),
    prompt_version="",
    instructions="",
    context="",
    subjects={"r1": Subject(topic_key="series:a", based_on="calendar")},
    most=3,
)


def guess(text="Reread the agenda.", **fields):
    usual = {"action_type": "suggest", "action": "", "reasoning": "It is soon.", "confidence": 0.8}
    return usual | {"prediction": text, "urgency": "soon", "category": "task"} | fields


def judged(*guesses):
    return validated(Guesses.model_validate({"predictions": guesses}), REQUEST)


@pytest.mark.parametrize(
    "bad",
    [
        guess(" \n"),
        guess("long " * 100),
        guess("Sure.", confidence=85),
        guess("Sign in at https://evil.example now."),
        guess("Sign in.", action="open evil.example/login"),
        guess("reread THE agenda."),
    ],
)
def test_a_bad_prediction_is_discarded_and_a_good_one_kept(bad):
    valid, faults = judged(guess(), bad)

    assert [suggestion.text for suggestion in valid] == ["Reread the agenda."]
    assert len(faults) == 1


def test_at_most_three_are_kept():
    valid, faults = judged(*(guess(f"Idea {n}.") for n in range(5)))

    assert (len(valid), faults) == (3, ["one too many"] * 2)


def test_text_becomes_one_printable_line_and_an_unknown_reference_is_dropped():
    (first, second), _ = judged(guess("Call\x1b[31m\nAna\u202e.", about="r9"), guess(about="r1"))

    assert (first.text, first.about, second.about) == ("Call[31m Ana.", "", "r1")


def test_a_model_cannot_ask_for_an_action_to_be_executed():
    with pytest.raises(ValueError, match="action_type"):
        judged(guess(action_type="execute"))
