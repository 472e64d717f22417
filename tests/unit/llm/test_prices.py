import json
import unicodedata
from decimal import Decimal

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from crosspoll_llm import Prompt
from crosspoll_llm.names import parse_name
from crosspoll_llm.prices import Listed, Rates, Usage, charge, dearest_rates, most_tokens

SCHEMA = {"type": "object", "description": "予定"}
PRICES = [
    Listed(parse_name("claude-haiku")),
    Listed(parse_name("gpt-6-luna")),
    Listed(parse_name("openrouter:anthropic/claude-haiku-4.5")),
    Rates(Decimal("0.037"), Decimal("0.11")),
]
share = st.fractions(0, 1, max_denominator=7)


@given(st.text(), st.text(), st.sampled_from(["NFC", "NFKC"]))
@example("予定👨‍👩‍👧", "ﷺ" * 100, "NFKC")
def test_the_bound_holds_for_a_tokenizer_that_spends_a_token_on_every_byte(system, user, form):
    shown = system + user + json.dumps(SCHEMA, ensure_ascii=False)

    most = most_tokens(Prompt(system, user, 1), SCHEMA)

    assert most.input_tokens >= len(shown.encode())
    assert most.input_tokens >= len(unicodedata.normalize(form, shown).encode())


@given(st.sampled_from(PRICES), st.integers(1, 900_000), st.integers(1, 64_000), st.data())
def test_no_usage_within_the_bound_costs_more_than_was_reserved(price, inputs, outputs, data):
    most = Usage(inputs, outputs)
    used = int(inputs * data.draw(share))
    written = int(used * data.draw(share))
    read = int((used - written) * data.draw(share))
    usage = Usage(used, int(outputs * data.draw(share)), read, written)

    assert charge(price, usage) <= charge(dearest_rates(price, most), most)


def test_a_fraction_of_a_micro_dollar_is_rounded_up():
    assert charge(Rates(Decimal("0.1"), Decimal(0)), Usage(1, 0)) == 1


def test_a_prompt_must_limit_its_answer():
    with pytest.raises(ValueError, match="at least 1"):
        Prompt("", "", -1)
