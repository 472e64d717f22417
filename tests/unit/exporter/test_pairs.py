"""Which answers pair, and how they are written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosspoll_dpo_exporter.examples import Part, example_of, judges_words
from crosspoll_dpo_exporter.pairing import pairs_of
from crosspoll_events.guesses import Guesses, validated
from crosspoll_events.predictions import Action, Provenance
from crosspoll_events.twin import InferenceRequested
from tests.support.predictions import NOON, fact, noon_plus, suggestion
from tests.unit.exporter.samples import example, feedback, prompt, written


def found(*examples):
    return [(pair.kind, *pair.texts) for pair in pairs_of(examples)]


def test_an_edit_pairs_with_its_original_unless_it_changed_nothing():
    assert found(example(1, "Better")) == [("edit", "Better", "Text 1")]
    assert found(example(1, " Text  1")) == []


def test_an_edit_of_a_merged_card_pairs_with_all_that_it_said():
    parts = [Part(1, NOON, feedback("a", "Both", suggestion(n)), prompt("f")) for n in "ab"]
    assert found(example_of(parts, {})) == [("edit", "Both", "Text a\nText b")]


def test_an_accept_pairs_with_each_reject_of_its_prompt_whichever_came_first():
    answers = (example(n, a, prompt("f")) for n, a in enumerate(("dismiss", "accept", "dismiss")))
    assert found(*answers) == [
        ("same_prompt", "Text 1", "Text 0"),
        ("same_prompt", "Text 1", "Text 2"),
    ]


@pytest.mark.parametrize(
    ("now", "doing", "days", "pairs"),
    [
        ("Tue 09:40", "standup at the office Tue 10:00", 1, True),
        ("Mon 14:00", "standup at the office", 0, False),
        ("Mon 09:00", "dentist near the station", 0, False),
        ("Mon 09:00", "standup at the office", 35, False),
    ],
)
def test_only_closely_similar_contexts_pair(now, doing, days, pairs):
    first = example(1, "accept", prompt("a", "Mon 09:00", "standup at the office Mon 09:15"))
    second = example(2, "dismiss", prompt("b", now, doing), days)
    assert found(first, second) == [("similar_context", "Text 1", "Text 2")] * pairs


def test_the_same_words_are_never_both_chosen_and_rejected():
    same = suggestion("x")
    answers = (example(n, a, prompt("f"), card=same) for n, a in enumerate(("accept", "dismiss")))
    assert found(*answers) == []


@pytest.mark.parametrize(
    "said",
    [
        feedback("a", "dismiss", rejection_reason="bad_timing"),
        feedback("a", "dismiss", rejection_reason="already_done"),
        feedback("a", "dismiss", fact(), evidence="none"),
        feedback("a", outcome="expired", evidence="ignored"),
        feedback("a", card=fact(requested=True)),
        feedback("a", card=fact(occurrence_key="twin:notice:trouble")),
    ],
)
def test_some_answers_say_nothing_of_the_words(said):
    assert not judges_words(said)


ANSWERS = [
    example(1, "Shorter"),
    example(2, "accept", prompt("f", doing="desk"), card=suggestion("2", confidence=0.9)),
    example(3, "dismiss", prompt("f", doing="desk")),
    example(4, "accept", prompt("g", doing="gym")),
    example(5, "dismiss", prompt("h", doing="gym")),
    example(6, "dismiss"),
]


def test_the_three_formats_hold_the_same_pairs_in_the_same_order():
    manifest, files = written(ANSWERS)
    plain, chat, openai = (files[f"dpo{form}.jsonl"] for form in ("", "-conversational", "-openai"))

    assert [(line["chosen"], line["rejected"]) for line in plain] == [
        ("Shorter", "Text 1"),
        ("Text 2", "Text 3"),
        ("Text 4", "Text 5"),
    ]
    assert [line["metadata"]["similar_context"] for line in plain] == [False, False, True]
    assert (plain[1]["metadata"]["confidence_delta"], "desk" in plain[1]["prompt"]) == (0.1, True)
    assert chat[0]["chosen"] == [{"role": "assistant", "content": "Shorter"}]
    assert openai == [
        {
            "input": {"messages": line["prompt"]},
            "preferred_output": line["chosen"],
            "non_preferred_output": line["rejected"],
        }
        for line in chat
    ]
    assert [file.lines for file in manifest.files] == [3] * 5


def test_leaving_out_similar_contexts_loses_no_answer():
    _, files = written(ANSWERS, similar=False)

    assert [line["metadata"]["kind"] for line in files["dpo.jsonl"]] == ["edit", "same_prompt"]
    assert [(line["completion"], line["label"]) for line in files["kto.jsonl"]] == [
        ("Text 4", True),
        ("Text 5", False),
        ("Text 6", False),
    ]


def test_kto_can_have_the_paired_answers_too():
    lines = written(ANSWERS, paired_in_kto=True)[1]["kto.jsonl"]
    assert [(line["completion"], line["label"]) for line in lines[:2]] == [
        ("Shorter", True),
        ("Text 1", False),
    ]
    assert len(lines) == 7


def test_what_may_draw_on_a_local_only_source_is_left_out_unless_asked_for():
    diary = {"diary": noon_plus(days=-1)}
    clean = prompt("a", doing="secret", local_only=("diary",), shareable_context='{"x":"open"}')
    answers = [
        example(1, "Shared", clean, local_only=diary),
        example(
            2, "Secret", prompt("b", local_only=("diary",), shareable_context=""), local_only=diary
        ),
        example(3, "From before it was local-only", local_only=diary),
        example(4, "From before it was added", days=-2, local_only=diary),
    ]
    manifest, files = written(answers)

    assert [line["chosen"] for line in files["dpo.jsonl"]] == ["Shared", "From before it was added"]
    assert (manifest.withheld, "secret" in str(files).lower()) == (2, False)
    assert "secret" in written(answers, with_local_only=True)[1]["dpo.jsonl"][0]["prompt"]


@pytest.mark.parametrize("sources", [(), ("shared again",)])
def test_a_local_models_card_is_left_out_though_only_a_taste_may_be_local_only(sources):
    told = prompt("a", doing="secret", local_only=sources, shareable_context="")
    twins = suggestion(metadata=Provenance(inference_id="a"))
    manifest, files = written([example(1, "Edit", told, card=twins)])

    assert (manifest.withheld, "secret" in str(files)) == (1, False)


def test_in_the_twins_form_an_edit_of_a_link_alone_is_no_pair():
    card = suggestion(prediction="Join https://example.com/a")
    answers = [example(1, "Join https://example.com/b", card=card)]
    manifest, _ = written(answers, twin_form=True)

    assert (manifest.edit_pairs, manifest.desirable, written(answers)[0].edit_pairs) == (0, 1, 1)


@given(st.text(min_size=1, max_size=700).filter(lambda text: text not in ("accept", "dismiss")))
@settings(max_examples=40)
def test_in_the_twins_form_the_predictor_can_use_both_answers(edit):
    card = fact(prediction="See the plan: https://example.com/a", action=Action(type="execute"))
    [line] = written([example(1, edit, card=card)], twin_form=True)[1]["dpo-conversational.jsonl"]

    assert line["prompt"][0]["content"] == "Answer in JSON."
    for side in ("chosen", "rejected"):
        answer = Guesses.model_validate_json(line[side][0]["content"])
        [usable], _ = validated(answer, InferenceRequested.model_construct(most=1, subjects={}))
        assert usable.confidence == 0.8


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["accept", "dismiss", "Edited"]),
            st.sampled_from("abcd"),
            st.sampled_from(["desk", "gym"]),
            st.booleans(),
        ),
        max_size=14,
    )
)
@settings(max_examples=60)
def test_however_the_answers_are_cut_each_pair_is_in_exactly_one_batch(life):
    answers, after, batched = [], 0, []
    for number, (answer, key, doing, cuts) in enumerate(life, 1):
        answers.append(example(number, answer, prompt(key, doing=doing), days=4 * number))
        if cuts or number == len(life):
            batched += written(answers, after)[1]["dpo.jsonl"]
            after = number

    assert batched == written(answers)[1]["dpo.jsonl"]
    assert len({line["metadata"]["id"] for line in batched}) == len(batched)
