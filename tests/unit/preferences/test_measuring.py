"""What one correction shows."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_events.style import as_letter
from crosspoll_preferences.measuring import signs_in
from tests.unit.preferences.hooks import BULLETS, PROSE, TABLE

WORDY = "I wanted to let you know that, all things considered, sales are up."


@pytest.mark.parametrize(
    ("original", "edited", "shown"),
    [
        (WORDY, "Sales are up.", ["length shorter"]),
        ("Sales are up.", WORDY, ["length longer"]),
        ("销售额总体来说比以前高了不少", "销售额高了", ["length shorter"]),
        (PROSE, BULLETS, ["layout bullets"]),
        (PROSE, "1. Sales are up\n2. Costs are flat\n3. Hiring is slow", ["layout bullets"]),
        (BULLETS, TABLE, ["layout table"]),
        (TABLE, PROSE, ["layout prose"]),
        ("Sales are up 🎉", "Sales are up", ["emoji none"]),
        ("Sales are up", "Sales are up 👩‍💻", ["emoji some"]),
        (f"Dear Dr. Silva,\n\n{PROSE}", PROSE, ["greeting none"]),
        ("Hi Ana, sales are up.", "Sales are up.", ["greeting none"]),
        (f"Dear Ana,\n{PROSE}", f"Hi Ana,\n{PROSE}", ["greeting some"]),
        (f"{PROSE}\n\nBest regards,\nSam Lee", PROSE, ["sign_off none"]),
        (f"{PROSE} Kind regards, Sam", f"{PROSE} Cheers, Sam", ["sign_off some"]),
        ("Our clients will pay.", "Your customers will pay.", ["term customers clients"]),
        ("Let us touch base soon.", "Let us check in soon.", ["term check in touch base"]),
        ("Utilize the form.", "Use the form.", ["term use utilize"]),
        ("Please ask Jon about it.", "Please ask John about it.", ["term John jon"]),
        ("A client met a client.", "A customer met a client.", []),
        ("We meet on Monday at 10.", "We meet on Tuesday at 11.", []),
        ("The call is cancelled.", "The call is moved.", []),
        ("Hello world is a program.", "Hello world is a program!", []),
        ("Buy milk", "Phone Ana", []),
        (PROSE, "", []),
    ],
)
def test_a_correction_shows_what_changed_and_no_more(original, edited, shown):
    assert [" ".join(sign[:3]).strip() for sign in signs_in(original, edited)] == shown


PIECES = ["Hi Ana,", "Dear", "\n", " ", "- ", "|", "Best,", "Sam", "🎉", "word", ". ", "\t", "é"]
TEXTS = st.lists(st.sampled_from(PIECES)).map("".join) | st.text()


@given(TEXTS, TEXTS)
def test_any_text_is_measured_whole_and_shows_nothing_against_itself(text, other):
    assert "".join(as_letter(text)[:3]) == text
    assert list(signs_in(text, text)) == []
    assert all(sign.value for sign in signs_in(text, other))
