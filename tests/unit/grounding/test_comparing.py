from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_analyst.grounding import conclude, cross_check
from crosspoll_analyst.grounding.confidence import Grounds, confidence
from tests.unit.grounding.samples import Credulous, page

QUESTION = "When did the bridge open?"
OPENED = page("The Elm Bridge opened in 1932.")
SHARES = st.floats(0, 1)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (OPENED.text, "The Elm Bridge opened in 1936."),
        ("The council approved the bridge.", "The council did not approve the bridge."),
        ("The bridge opens on 4 March.", "The bridge opens on 11 March."),
        (
            "The repairs to the Arno bridge cost 6 million euros.",
            "The repairs cost 4 million euros.",
        ),
    ],
)
async def test_a_contradiction_is_shown_with_both_quotes(one, other, local_models):
    evidence = [page(one), page(other, "b.example")]
    claims = await cross_check(QUESTION, evidence, local_models)
    answer = await conclude(QUESTION, evidence, None, local_models, claims=claims)
    assert [(c.first.quote, c.second.quote) for c in answer.contradictions] == [(one, other)]
    assert "The sources contradict each other." in answer.uncertainty_factors


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (OPENED.text, "The Oak Bridge opened in 1950."),
        (OPENED.text, "The Elm Bridge was repainted in 1990."),
        (OPENED.text, "Cats sleep all day."),
        ("Sales were $5M in 2023.", "Sales were $7M in 2024."),
    ],
)
async def test_sentences_about_different_things_do_not_contradict(one, other, local_models):
    claims = await cross_check(QUESTION, [page(one), page(other, "b.example")], local_models)
    assert [(claim.supported_by, claim.contradicted_by) for claim in claims] == [((), ())] * 2


async def test_only_another_publisher_corroborates():
    async def sure(site):
        evidence = [OPENED, page("In 1932 the Elm Bridge opened.", site)]
        claims = await cross_check(QUESTION, evidence, Credulous())
        return (await conclude(QUESTION, evidence, None, Credulous(), claims=claims)).confidence

    assert await sure("b.example") > await sure("www.example.com") == await sure("example.com")


@given(st.builds(Grounds, SHARES, SHARES, SHARES, st.integers(0, 9), st.integers(0, 9), SHARES))
def test_confidence_follows_the_evidence_and_is_never_certainty(grounds):
    now = confidence(grounds)
    assert 0 <= now < 1
    for better in ({"relevance": 1}, {"support": 1}, {"credibility": 1}, {"corroborations": 10}):
        assert confidence(replace(grounds, **better)) >= now
    for worse in ({"contradictions": 10}, {"removed_share": 1}, {"unaided": True}):
        assert confidence(replace(grounds, **worse)) <= now
