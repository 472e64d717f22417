import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, ConfigDict

from crosspoll_llm.extraction import MAX_CHARACTERS, extract
from crosspoll_llm.failure import Failure


class Answer(BaseModel):
    a: float = 0
    note: str = ""


PIECES = ["<think>", "</think>", "```", "```json\n", "{", "}", "[", "]", '"', "\\", '{"a":2}', ":"]
awkward = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=12).map("".join)
prose = st.text(st.characters(exclude_characters="{[<`", codec="utf-8"), max_size=20)


@pytest.mark.parametrize(
    ("text", "repairs"),
    [
        (' {"a":1}\n', ()),
        ('```json\n{"a":1}\n```', ("fence",)),
        ('```\n{"a":1}', ("fence",)),
        ('Sure [1], {name}:\n```JSON\n{"a":1}\n```\nAnything else?', ("fence", "prose")),
        ('Like {"a":0}:\n```json\n{"a":1}\n```', ("fence", "prose")),
        ('Like {"a": ...}:\n```json\n{"a":1}\n```', ("fence", "prose")),
        ('{"a":1} {"a":1}', ("prose",)),
        ('<think>maybe {"a":0}</think>{"a":1}', ("think",)),
        ('<THINKING>{"a":0}</THINKING>{"a":1}', ("think",)),
        ('maybe ```{"a":0}``` or {"a": </think>{"a":1}', ("think",)),
        ('{"a":1}<think>or {"a":0}', ("think",)),
    ],
)
def test_the_answer_is_found_and_what_was_stripped_is_named(text, repairs):
    assert extract(text, Answer) == (Answer(a=1), repairs)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I cannot help with that.",
        "null",
        "[]",
        "{}",
        '{"error":"overloaded"}',
        '[{"a":1}]',
        '{"a":"many"}',
        '{"a":NaN}',
        '{"a":1e999}',
        '{"a":0} or {"a":1}',
        '{"draft":{"a":0},"a":',
        '<think>maybe {"a":0}',
        '{"a":0}</think>',
        pytest.param('{"a":1,"b":' + "[" * 40 + "]" * 40 + "}", id="deep"),
        pytest.param('{"a":' * 90_000, id="bottomless"),
        pytest.param("```" * 100_000, id="fences"),
        pytest.param('{"a":' + "9" * 10_000 + "}", id="digits"),
        pytest.param('{"a":1}' + " " * MAX_CHARACTERS, id="long"),
    ],
)
def test_anything_else_is_unparsable_and_never_an_empty_value(text):
    with pytest.raises(Failure) as failure:
        extract(text, Answer)

    assert failure.value.outcome == "unparsable"


def test_a_misfit_is_explained_without_quoting_it():
    class Closed(Answer):
        model_config = ConfigDict(extra="forbid")

    with pytest.raises(Failure) as failure:
        extract('{"a":1,"diagnosis":"private"}', Closed)

    assert failure.value.detail == "The answer does not fit the schema (extra_forbidden)."


@given(awkward, awkward, prose, prose, st.booleans(), st.booleans())
def test_any_answer_survives_any_wrapping(note, thought, before, after, fenced, escaped):
    body = json.dumps({"note": note}, ensure_ascii=escaped)
    body = f"```json\n{body}\n```" if fenced else body
    text = f"<think>{thought.replace('</', '')}</think>{before}{body}{after}"

    assert extract(text, Answer)[0] == Answer(note=note)


@given(awkward, st.data())
def test_no_answer_that_was_cut_short_is_taken(note, data):
    whole = json.dumps({"draft": {"a": 2}, "note": note})
    cut = whole[: data.draw(st.integers(0, len(whole) - 1))]

    with pytest.raises(Failure):
        extract(cut, Answer)


@given(awkward)
def test_any_text_gives_a_value_or_a_failure(text):
    with suppress(Failure):
        assert extract(text, Answer)[0].model_fields_set
