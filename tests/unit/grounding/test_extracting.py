import asyncio
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_analyst.grounding import conclude, select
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


async def test_a_sentence_of_running_prose_comes_with_its_neighbour_but_no_more():
    told = [
        "Rain fell on most days of that spring, and few visitors came up the valley.",
        "Two diesel pumps were brought over from a quarry on the far side of town.",
        "Within a week the flooded cellar had been drained with the help of those machines.",
    ]
    evidence = [note(" ".join(told), relevance=0.9)]
    answer = await conclude("What drained the flooded cellar?", evidence, None, Unreachable())
    assert [source.quote for source in answer.sources] == told[1:]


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


async def test_a_brief_leads_with_the_latest_pinned_note_and_its_date():
    def kept(text, day):
        return note(text, kind="note", pinned=True, published_at=datetime(2026, 3, day, tzinfo=UTC))

    evidence = [page("Acme makes anvils."), kept("Send the deck.", 2), kept("Ask for a trial.", 9)]
    answer = await conclude("Acme sync", evidence, None, Credulous(), claims=(), brief=True)
    assert answer.summary == (
        "9 Mar 2026: Ask for a trial. [1] 2 Mar 2026: Send the deck. [2] Acme makes anvils. [3]"
    )


async def test_without_the_reranker_it_answers_by_words_and_says_so():
    evidence = [note("Cats sleep. The museum opens at nine.", relevance=0.5, local_only=True)]
    answer = await conclude("When does the museum open?", evidence, None, Unreachable())
    assert (answer.summary, answer.local_only) == ("The museum opens at nine. [1]", True)
    assert "ranking model was unavailable" in answer.uncertainty_factors[-1]


def test_trimming_keeps_the_part_that_was_asked_about_but_never_drops_a_leading_denial():
    rest = "after a long and a very slow start, the mill made paper"
    assert trim(f"In time, {rest}", "Which mill made paper?", 6) == "…the mill made paper"
    assert trim(f"It is not so that, {rest}", "Which mill made paper?", 6).startswith("It is not")
