import pytest
from fastapi import HTTPException

from crosspoll_gateway.short_ids import start_in, the_one


def test_the_start_of_an_id_may_be_typed_in_any_case():
    assert start_in(" 3F9A-1c \n") == "3f9a-1c"


@pytest.mark.parametrize("typed", ["", "3f9", "3f9a%", "3f9a\x00", "3f9é"])
def test_what_is_too_short_or_cannot_start_an_id_is_not_looked_for(typed):
    assert start_in(typed) == ""


@pytest.mark.parametrize(
    ("found", "refusal"), [([], "404: No card."), (["a", "b"], "409: Several cards start")]
)
def test_a_start_must_fit_exactly_one_thing(found, refusal):
    assert the_one(["a"], "cards", "No card.") == "a"
    with pytest.raises(HTTPException, match=refusal):
        the_one(found, "cards", "No card.")
