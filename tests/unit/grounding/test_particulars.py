import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_analyst.grounding.figures import missing_figures
from crosspoll_analyst.grounding.names import missing_names


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("20M documents", "20 million documents"),
        ("twenty million", "20,000,000"),
        ("two hundred and fifty", "250"),
        ("$1.5bn", "1,500 million dollars"),
        ("200ms", "200 milliseconds"),
        ("12 percent", "12.0%"),
        ("5% at least", "5 to 10%"),
        ("4 March 2026", "2026-03-04"),
        ("March 4th", "4 Mar"),
        ("Tuesday at 3 p.m.", "tue 15:00"),
        ("6.5 sacks", "6½ sacks"),
        ("one of them", "some of them"),
    ],
)
def test_a_figure_may_be_written_another_way(claim, source):
    assert missing_figures(claim, source) == []


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("20M", "20 billion"),
        ("20", "120 or 20.5"),
        ("200 ms", "200 seconds"),
        ("12%", "12 people"),
        ("2%", "2 percentage points"),
        ("$40", "€40"),
        ("5", "it fell to -5"),
        ("three", "four"),
        ("4 March", "4 April and 5 March"),
        ("Tuesday", "Thursday"),
        ("3pm", "3am"),
        ("1998", "1989"),
    ],
)
def test_a_figure_that_differs_is_missing(claim, source):
    assert missing_figures(claim, source) == [claim]


@given(st.text("0123456789.,:-$%½ mkMayonetw", max_size=30) | st.text())
def test_a_text_gives_all_its_own_figures_and_names(text):
    assert missing_figures(text, text) == []
    assert missing_names(text, text) == []


@pytest.mark.parametrize(
    ("claim", "source", "missing"),
    [
        ("It went to Acme.", "It went to Apex.", ["Acme"]),
        ("It was Ana Silva.", "It was Ana Costa.", ["Ana Silva"]),
        ("It was Jon.", "It was Jones.", ["Jon"]),
        ("Bob approved it.", "Alice approved it.", ["Bob"]),
        ("IBM made it.", "It was made by Dell.", ["IBM"]),
        ("It is in the U.S.", "It is in the UK.", ["US"]),
        ("It ships in Q3.", "It ships in Q4.", ["Q3"]),
        ("It is in the US.", "It is in the U.S. now.", []),
        ("It is José's.", "it belongs to jose", []),
        ("It left the EU.", "It left the European Union.", []),
        ("Profits went up.", "The firm earned more.", []),
    ],
)
def test_names_must_be_in_the_source(claim, source, missing):
    assert missing_names(claim, source) == missing


def test_a_surname_stands_for_the_full_name_given_nearby():
    assert missing_names("Ana Silva won.", "Silva won.", "Ana Silva ran. Silva won.") == []
    assert missing_names("Ana Silva won.", "Costa won.", "Ana Silva ran. Costa won.")


@pytest.mark.parametrize(
    ("claim", "source", "missing"),
    [
        ("It emits CO2.", "It emits carbon dioxide.", []),
        ("It emits CO2.", "It emits CO 2 daily.", []),
        ("It emits CO2.", "It emits carbon monoxide.", ["CO2"]),
        ("It is a Dutch firm.", "The firm is of the Netherlands.", []),
        ("It is in Norway.", "It is in a Norwegian town.", []),
        ("It is an Australian firm.", "The firm is of Austria.", ["Australian"]),
        ("It is in the Indian Ocean.", "It is in India.", ["Indian Ocean"]),
    ],
)
def test_a_name_may_be_given_by_its_alias(claim, source, missing):
    assert missing_names(claim, source) == missing
