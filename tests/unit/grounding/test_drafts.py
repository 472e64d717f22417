import pytest

from crosspoll_analyst.grounding import conclude
from crosspoll_events.evidence import Entailment
from tests.unit.grounding.samples import Credulous, Unreachable, checked, draft, note, page

PLANT = (
    "The plant opened in 2019. It\u2019s run by Acme,\nwhich employs 300 people. Output is flat."
)


async def test_links_that_a_model_writes_when_nothing_was_found_are_not_cited():
    written = draft(("See https://example.org/paper for proof.", "proof", 0))
    answer = await conclude("Is it so?", [], written, Credulous())
    assert answer.summary.startswith("No sources found")
    assert (answer.method, answer.sources, answer.confidence) == ("none", (), 0)
    assert "example.org" not in answer.model_dump_json()


async def test_figures_that_the_source_lacks_remove_the_sentence():
    claim = "The engine searches 20M documents in 200 ms."
    answer = await checked(claim, "The engine searches documents quickly.", Credulous())
    assert answer.removed[0].reason == 'Its quote does not give "20M" or "200 ms".'
    assert answer.summary == "The engine searches documents quickly. [1]"
    assert (answer.method, answer.model) == ("extraction", "")
    assert "bore out nothing" in answer.uncertainty_factors[0]


@pytest.mark.parametrize(
    "quote", ["it's RUN by  acme, which employs", "It's run … 300 people.", '"employs 300"']
)
async def test_a_loose_quote_is_cited_as_the_sources_own_whole_sentence(quote):
    answer = await checked("Acme employs 300 people.", PLANT, Credulous(), quote)
    assert answer.method == "model"
    assert answer.sources[0].quote == "It\u2019s run by Acme,\nwhich employs 300 people."


@pytest.mark.parametrize("quote", ["Acme employs 300", "employs 30", "flat ... plant", "", "..."])
async def test_an_invented_quote_removes_the_sentence(quote):
    answer = await checked("Acme employs people.", PLANT, Credulous(), quote)
    assert answer.removed[0].reason == "Its quote is in none of the sources."


@pytest.mark.parametrize("index", [0, -1, 99])
async def test_a_quote_under_the_wrong_number_is_credited_to_its_real_source(index):
    evidence = [page("Rain is due."), page(PLANT, "plant.example")]
    written = draft(("Output is flat.", "Output is flat.", index))
    answer = await conclude("Output?", evidence, written, Credulous(), claims=())
    assert [source.publisher for source in answer.sources] == ["plant.example"]


@pytest.mark.parametrize(
    "claim",
    [
        "Output is [flat](https://made.example/up) [7].",
        "Output is flat (https://made.example/up).",
        "Output is flat, see www.made.example.",
        "Output is flat, see made.example/up.",
    ],
)
async def test_no_link_or_citation_mark_of_the_models_survives(claim):
    answer = await checked(claim, "Output is flat.", Credulous())
    assert answer.summary == "Output is flat. [1]"


async def test_a_true_sentence_cannot_carry_a_false_one_in_with_it():
    answer = await checked("The plant opened in 2019. It closed in 2021.", PLANT, Credulous())
    assert answer.summary == "The plant opened in 2019. [1]"
    assert [one.text for one in answer.removed] == ["It closed in 2021."]


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Acme is for sale.", "Acme is reportedly for sale."),
        ("The drug eases pain.", "The drug may ease pain."),
        ("Taxes will rise.", "If the vote passes, taxes will rise."),
        ("Coffee causes long life.", "Coffee is associated with long life."),
        ("The tax closed shops.", "Critics claim that the tax closed shops."),
        ("A fungus kills the frogs.", "Researchers suspect that a fungus kills the frogs."),
    ],
)
async def test_a_hedge_does_not_become_a_fact(claim, source):
    assert "hedges" in (await checked(claim, source, Credulous())).removed[0].reason


@pytest.mark.parametrize("claim", ["Sales rose in May.", "Sales could slip later."])
async def test_a_hedge_binds_only_what_it_qualifies(claim):
    assert not (await checked(claim, "Sales rose in May, but may slip later.", Credulous())).removed


@pytest.mark.parametrize("claim", ["According to critics, it closed shops.", "The tax is new."])
async def test_an_opinion_may_be_reported_as_one_and_binds_nothing_before_it(claim):
    source = "The tax is new, and critics claim that it closed shops."
    assert not (await checked(claim, source, Credulous())).removed


@pytest.mark.parametrize(("contradicts", "is_kept"), [(0.005, True), (0.015, False)])
async def test_a_model_that_half_suspects_a_contradiction_is_not_believed(contradicts, is_kept):
    class Torn(Credulous):
        async def entail(self, inferences):
            return [Entailment(entails=0.9, contradicts=contradicts)] * len(inferences)

    answer = await checked("Output is steady.", "Output is flat.", Torn())
    assert (answer.method == "model") == is_kept


async def test_without_the_entailment_model_only_the_sources_own_words_pass():
    written = draft(("Output is flat.", "is flat", 0), ("Output is steady.", "is flat", 0))
    answer = await conclude("Output?", [page(PLANT)], written, Unreachable())
    assert answer.summary == "Output is flat. [1]"
    assert "entailment model was unavailable" in answer.uncertainty_factors[-1]


async def test_a_draft_is_local_only_if_anything_that_its_model_saw_was():
    evidence = [page(PLANT), note("Secret.", local_only=True)]
    written = draft(("Output is flat.", "is flat", 0))
    assert (await conclude("Output?", evidence, written, Credulous(), claims=())).local_only


@pytest.mark.parametrize(
    ("claim", "source", "quote"),
    [
        ("The drug is safe.", "It is not true that the drug is safe.", "the drug is safe"),
        ("Sales fell last year.", "Sales rose last year.", None),
        ("Acme bought Apex.", "Apex bought Acme.", None),
        ("The bridge closed because of corrosion.", "The bridge closed on Monday.", None),
        ("The merger was approved.", "The board will vote on whether to approve the merger.", None),
    ],
)
async def test_what_the_quote_does_not_say_is_removed(claim, source, quote, local_models):
    answer = await checked(claim, source, local_models, quote)
    assert [one.text for one in answer.removed] == [claim]


@pytest.mark.parametrize(
    ("claim", "source", "quote"),
    [
        ("The index holds 20M documents.", "We store 20 million documents in the index.", None),
        ("Ana is allergic to nuts.", note("## Ana\n- She has a nut allergy"), "nut allergy"),
        ("Acme hired a new chief.", "Acme had a busy year. It hired a new chief.", "a new chief"),
    ],
)
async def test_a_faithful_rewording_is_kept(claim, source, quote, local_models):
    answer = await checked(claim, source, local_models, quote)
    assert (answer.method, answer.summary) == ("model", f"{claim} [1]")
