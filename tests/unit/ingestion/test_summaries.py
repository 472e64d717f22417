from hypothesis import given, settings
from hypothesis import strategies as st

from crosspoll_learning_scheduler.ingestion.addresses import canonical, without_tracking
from crosspoll_learning_scheduler.ingestion.sketches import is_copy, sketch_of
from crosspoll_learning_scheduler.ingestion.summaries import Statements
from tests.support.publishing import story

ENDINGS = st.sampled_from([" ", "\n", "\n\n", "\n- ", "\n\n" + "-" * 40 + "\n", " Å 港口重开。"])


@settings(max_examples=25)
@given(st.integers(), st.integers(50, 150), ENDINGS, st.lists(st.integers(0, 40)))
def test_a_summary_is_two_to_four_kilobytes_of_the_pages_words_in_their_order(
    seed, length, ending, chosen
):
    text = story(seed, length).replace(". ", f".{ending}")
    summary = Statements("", text).summary(chosen)
    assert 2_048 <= len(summary.encode()) <= 4_000
    place = 0
    for paragraph in summary.split("\n\n"):
        place = text.index(paragraph, place) + len(paragraph)


def test_a_claim_is_not_parted_from_its_denial():
    claim = "Some say that the harbour will close. This is false."
    statements = Statements("", f"{story(1, 40)}\n{claim}\n{story(2, 40)}")
    [place] = [n for n, each in enumerate(statements.texts) if "harbour" in each]
    assert claim in statements.summary([place])


def test_what_the_title_is_about_ranks_higher_and_a_repeated_line_only_once():
    wanted, banner = "The Quillfeather harbour bridge reopens in May.", "Subscribe to our letter."
    text = f"{banner}\n{story(1, 80)}\n{banner}\n{wanted}\n{story(1, 4)}"

    def rank(title):
        statements = Statements(title, text)
        ranked = [statements.texts[place] for place in statements.ranked]
        assert ranked.count(banner) == 1
        return ranked.index(wanted)

    assert rank("Quillfeather harbour bridge reopens") < rank("Other news")


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(12, 60))
def test_a_reprint_or_an_abridgement_is_a_copy_but_a_story_that_only_quotes_is_not(seed, length):
    wire = story(seed, length)
    earlier = [sketch_of(story("other")), sketch_of(wire)]
    assert is_copy(sketch_of(f"LONDON (Wire) - {wire.upper()}\nAll rights reserved."), earlier)
    assert is_copy(sketch_of(wire[: len(wire) // 2]), earlier)
    assert not is_copy(sketch_of(f"{wire[: len(wire) // 4]} {story(seed + 1, length)}"), earlier)


def test_spellings_of_one_address_are_one_page_and_other_pages_are_not():
    same = [
        "https://example.com/a%20b?id=1&page=2",
        "http://WWW.example.com:80/a%20b/?page=2&utm_source=x&id=1#top",
        "https://example.com/a b/index.html?fbclid=9&id=1&page=2",
    ]
    others = ["https://example.com/a%20b?id=2&page=2", "https://example.com:8443/a%20b?id=1&page=2"]
    assert len(set(map(canonical, same))) == 1
    assert len(set(map(canonical, [same[0], *others]))) == 3
    assert without_tracking("https://x.org/a?utm_id=1&q=a+b%2F#c") == "https://x.org/a?q=a+b%2F#c"
