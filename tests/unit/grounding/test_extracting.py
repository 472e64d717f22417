import asyncio
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_analyst.grounding import conclude, select
from crosspoll_analyst.grounding.excerpts import excerpts
from crosspoll_analyst.grounding.summaries import summary_of
from crosspoll_analyst.grounding.trimming import trim
from tests.unit.grounding.samples import Credulous, Unreachable, note, page

PEOPLE = note("## Ana\n- She is allergic to nuts\n\n## Bo\n- He is allergic to cats", "People")
ROTA = note("| Week | On call |\n|---|---|\n| 11 | Ana |\n| 12 | Bo |", "Rota")
PIECES = [
    "word ",
    "so on, ",
    "a b c d e f g h i j k l m n o p ",
    "End. ",
    "\n- ",
    "\n# ",
    "[2]",
    "|",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@given(st.lists(TEXTS, max_size=3), st.booleans())
def test_a_summary_keeps_to_its_length_and_its_quotes_are_verbatim(texts, brief):
    evidence = [note(text, title=str(n), relevance=0.5) for n, text in enumerate(texts)]
    answer = asyncio.run(conclude("word", evidence, None, Credulous(), brief=brief))
    assert len(answer.summary.split()) <= (120 if brief else 60)
    assert all(source.quote in texts[int(source.title)] for source in answer.sources)
    assert answer.summary.count("[") == len(answer.statements)


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("What is Bo allergic to?", "Bo: He is allergic to cats [1]"),
        ("Who is on call in week 12?", "Week: 12, On call: Bo [1]"),
    ],
)
async def test_a_terse_note_is_quoted_with_what_makes_sense_of_it(question, opening, local_models):
    evidence = await select(question, [PEOPLE, ROTA], local_models)
    answer = await conclude(question, evidence, None, local_models)
    assert answer.summary.startswith(opening)
    assert "extraction" in answer.uncertainty_factors[0]


async def test_a_note_answers_in_other_words_but_not_about_something_else(local_models):
    notes = [note("wifi pw: tulip-42\nBins go out Thursday"), note("Flight to Lisbon: 12 May")]

    async def ask(question):
        evidence = await select(question, notes, local_models)
        return await conclude(question, evidence, None, local_models)

    loose = await ask("What's the wireless password?")
    assert loose.summary == "wifi pw: tulip-42 [1]"
    assert any("only loosely" in doubt for doubt in loose.uncertainty_factors)
    assert (await ask("When is my plane to Tokyo?")).sources == ()


async def test_a_sentence_of_running_prose_comes_first_and_then_its_neighbour_but_no_more():
    told = [
        "Rain fell on most days of that spring, and few visitors came up the valley.",
        "Two diesel pumps were brought over from a quarry on the far side of town.",
        "Within a week the flooded cellar had been drained with the help of those machines.",
    ]
    evidence = [note(" ".join(told), relevance=0.9)]
    answer = await conclude("What drained the flooded cellar?", evidence, None, Unreachable())
    assert [source.quote for source in answer.sources] == [told[2], told[1]]


def test_a_pronoun_that_is_parted_from_its_subject_shows_the_gap():
    told = "Ana mended the mill. Bo came back. He sold it to a brewer " + "far, " * 9 + "away."
    ana, bo, he = excerpts(note(told), 0)
    assert summary_of([ana, he], "Who?", 60, dated=False)[-1].text.startswith("…He sold")
    assert summary_of([ana, he, bo], "Who?", 60, dated=False)[-1].text.startswith("He sold")


def test_the_best_sentence_leads_and_the_lists_around_it_stay_apart():
    tea, best, rum = excerpts(note("- tea\n\nAna shops on Monday.\n\n- rum"), 0)
    said = summary_of([best, tea, rum], "When?", 60, dated=False)
    assert [one.excerpt.quote for one in said] == ["Ana shops on Monday.", "rum", "tea"]


async def test_a_short_sentence_of_prose_needs_no_heading():
    text = "# Weather\n\nThe pass closed in May. " + "Snow fell on it for day after day, " * 9
    answer = await conclude("When was the pass closed?", [note(text)], None, Unreachable())
    assert answer.summary.startswith("The pass closed in May. [1]")


async def test_of_two_sentences_that_rank_alike_the_one_that_names_someone_answers_who():
    evidence = [note("The roof was mended in May. The roof was mended by Ana.", relevance=0.9)]
    answer = await conclude("Who mended the roof?", evidence, None, Credulous())
    assert answer.summary.startswith("The roof was mended by Ana.")


async def test_a_wiki_link_reads_as_its_words_and_is_quoted_as_written():
    text = "Ask [[People/Ana|Ana]] about the [[Boiler]]."
    answer = await conclude("Whom do I ask?", [note(text, relevance=0.9)], None, Credulous())
    assert answer.summary == "Ask Ana about the Boiler. [1]"
    assert answer.sources[0].quote == text


async def test_a_list_is_one_statement_with_one_quote():
    packing = note("## Packing\n- passport\n- [x] charger", relevance=0.9)
    answer = await conclude("What do I pack?", [packing], None, Credulous())
    assert answer.summary == "Packing: passport; Done: charger [1]"
    assert answer.sources[0].quote == "passport\n- [x] charger"


async def test_a_list_stays_whole_when_one_item_has_a_word_of_the_question():
    errands = note("- buy milk\n- eggs", relevance=0.9)
    answer = await conclude("What do I buy?", [errands], None, Credulous())
    assert answer.summary == "buy milk; eggs [1]"


async def test_a_brief_leads_with_the_latest_pinned_note_and_its_date():
    def kept(text, day):
        return note(text, kind="note", pinned=True, published_at=datetime(2026, 3, day, tzinfo=UTC))

    evidence = [page("Acme makes anvils."), kept("Send the deck.", 2), kept("Ask for a trial.", 9)]
    answer = await conclude("Acme sync", evidence, None, Credulous(), claims=(), brief=True)
    assert answer.summary == (
        "9 Mar 2026: Ask for a trial. [1] 2 Mar 2026: Send the deck. [2] Acme makes anvils. [3]"
    )


@pytest.mark.parametrize(
    ("written", "zone", "day"),
    [
        ("2026-03-09T22:00Z", "Australia/Sydney", 10),
        ("2026-03-09T01:00Z", "America/New_York", 8),
        ("2026-03-09T00:00Z", "America/New_York", 9),
    ],
)
async def test_a_brief_dates_a_note_by_its_readers_day_unless_it_has_no_time(written, zone, day):
    kept = note("Ask for a trial.", pinned=True, published_at=datetime.fromisoformat(written))
    answer = await conclude("Sync", [kept], None, Credulous(), brief=True, zone=ZoneInfo(zone))
    assert answer.summary.startswith(f"{day} Mar 2026: ")


async def test_without_the_reranker_it_answers_by_words_and_says_so():
    evidence = [note("Cats sleep. The museum opens at nine.", relevance=0.5, local_only=True)]
    answer = await conclude("When does the museum open?", evidence, None, Unreachable())
    assert (answer.summary, answer.local_only) == ("The museum opens at nine. [1]", True)
    assert "ranking model was unavailable" in answer.uncertainty_factors[-1]


def test_trimming_keeps_the_part_that_was_asked_about_but_never_drops_a_leading_denial():
    rest = "after a long and a very slow start, the mill made paper"
    assert trim(f"In time, {rest}", "Which mill made paper?", 6) == "…the mill made paper"
    assert trim(f"It is not so that, {rest}", "Which mill made paper?", 6).startswith("It is not")


@pytest.mark.parametrize(
    ("aside", "question", "expected"),
    [
        ("built of local stone", "What did it make?", "The mill (…) made fine paper"),
        ("built of local stone", "Which stone?", "The mill (built of local stone)"),
        ("if we believe Bo", "What mill?", "The mill (if we believe Bo)"),
    ],
)
def test_an_aside_is_trimmed_first_unless_it_matters(aside, question, expected):
    sentence = f"The mill ({aside}) made fine paper for years."
    assert trim(sentence, question, 8).startswith(expected)
