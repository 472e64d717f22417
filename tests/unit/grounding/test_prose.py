import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_common.prose import LONGEST_SENTENCE, count_words, passages, sentences

PIECES = [
    "Dr.",
    "word",
    "End.",
    "3.5",
    " ",
    " ",
    "\n",
    "\r\n",
    "\n\n",
    "- ",
    "# ",
    "|",
    "好。",
    "```",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40).map("".join)


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. J. R. Okafor paid $3.50, e.g. for tea.", "Was it good?", "Yes!"],
        ["It opened in the U.S.", "The U.S. Army came on Jan. 5."],
        ['She said "Stop."', "He did.[3]", "So did Acme Inc. in May."],
        ["We will not\nship on Friday.", "That is final."],
        ["The committee met for several hours on Tuesday and chose\nMaria as its chair."],
        ["call the plumber tomorrow.", "then pay the rent"],
    ],
)
def test_a_sentence_ends_only_where_a_reader_would_stop(expected):
    assert sentences(" ".join(expected)) == expected


def test_short_lines_without_capitals_are_separate_unless_one_is_unfinished():
    lines = ["wifi pw: tulip-4471", "spare key at no. 12", "do not\nfeed the cat"]
    assert sentences("\n".join(lines)) == lines


def test_sentences_need_no_spaces_between_them_in_chinese():
    assert sentences("今天下雨。明天晴。") == ["今天下雨。", "明天晴。"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_headings_items_rows_and_lines_of_code_stand_alone(newline):
    lines = ["\ufeff# Plan", "- milk", "2. eggs", "| a | b |", "|---|---|", "```", "x. Y", "```"]
    assert sentences(newline.join(lines)) == ["# Plan", "milk", "eggs", "| a | b |", "x. Y"]


@pytest.mark.parametrize("endless", ["word " * 2000, "x" * 5000, "好" * 5000], ids=len)
def test_an_endless_sentence_is_cut(endless):
    assert max(map(len, sentences(endless))) <= LONGEST_SENTENCE
    assert "".join(sentences(endless)).replace(" ", "") == endless.replace(" ", "")


def test_a_heading_opens_a_passage_and_keeps_its_list():
    text = "Intro.\n\n# People\n## Ana\n- likes tea\n\n## Bo\n- likes coffee"
    assert passages(text) == ["Intro.", "# People\n## Ana\n- likes tea", "## Bo\n- likes coffee"]


def test_passages_keep_to_their_size():
    assert [count_words(p) for p in passages("One two three four. " * 6, words=10)] == [8, 8, 8]


@given(TEXTS)
def test_every_piece_is_in_the_text_and_in_order(text):
    for pieces in (sentences(text), passages(text, words=5)):
        position = 0
        for piece in pieces:
            assert piece == piece.strip() != ""
            position = text.index(piece, position) + len(piece)
